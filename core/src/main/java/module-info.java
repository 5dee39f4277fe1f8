import org.jspecify.annotations.NullMarked;

/** An embedded, ordered key-value store. */
@NullMarked
module dev.tegula {
  requires com.google.common;
  requires io.netty.buffer;
  requires io.netty.common;
  requires java.management;
  requires jdk.management;
  requires jdk.unsupported;
  requires jdk.jfr;
  requires static com.github.luben.zstd_jni;
  requires transitive micrometer.core;
  requires static transitive org.jspecify;

  exports dev.tegula;
  exports dev.tegula.spi;

  uses dev.tegula.Merger;
  uses dev.tegula.spi.StorageProvider;
  uses dev.tegula.spi.StrategyProvider;
}
