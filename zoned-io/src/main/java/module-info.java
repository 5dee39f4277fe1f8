/** Storage on zoned drives and on emulated zones, which the engine finds by name. */
module dev.tegula.zoned {
  requires com.google.common;
  requires io.netty.buffer;
  requires io.netty.common;
  requires org.jnrproject.ffi;
  requires transitive dev.tegula;
}
