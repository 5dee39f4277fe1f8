package dev.tegula.zoned.store;

import dev.tegula.spi.Mapping;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.device.ZoneReport;
import java.util.List;
import java.util.Optional;

/** Passes every call on, for a test to override some. */
class ForwardingDevice implements ZoneDevice {
  private final ZoneDevice device;

  ForwardingDevice(ZoneDevice device) {
    this.device = device;
  }

  @Override
  public String location() {
    return device.location();
  }

  @Override
  public int blockSize() {
    return device.blockSize();
  }

  @Override
  public int maxActive() {
    return device.maxActive();
  }

  @Override
  public List<ZoneReport> report() {
    return device.report();
  }

  @Override
  public void write(int zone, long offset, byte[] bytes, int from, int length) {
    device.write(zone, offset, bytes, from, length);
  }

  @Override
  public void read(int zone, long offset, byte[] into, int from, int length) {
    device.read(zone, offset, into, from, length);
  }

  @Override
  public Optional<Mapping> map(int zone, long offset, int length) {
    return device.map(zone, offset, length);
  }

  @Override
  public void sync(int zone) {
    device.sync(zone);
  }

  @Override
  public void finish(int zone) {
    device.finish(zone);
  }

  @Override
  public void reset(int zone) {
    device.reset(zone);
  }

  @Override
  public void close() {
    device.close();
  }
}
