/** Storage on zoned drives and on emulated zones, which the engine finds by name. */
module dev.tegula.zoned {
  requires com.google.common;
  requires jdk.jfr;
  requires io.netty.buffer;
  requires io.netty.common;
  requires org.jnrproject.ffi;
  requires org.objectweb.asm;
  requires transitive dev.tegula;

  exports dev.tegula.zoned;

  // This cannot be qualified, since jnr-ffi generates its classes in an unnamed module.
  opens dev.tegula.zoned.drive.ffi;

  provides dev.tegula.spi.StorageProvider with
      dev.tegula.zoned.provider.EmulatedZonesProvider,
      dev.tegula.zoned.provider.ZonedBlockProvider,
      dev.tegula.zoned.provider.LibzbcProvider;
}
