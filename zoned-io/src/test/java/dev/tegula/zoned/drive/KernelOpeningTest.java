package dev.tegula.zoned.drive;

import static dev.tegula.zoned.drive.KernelDevices.device;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tegula.StoreException;
import dev.tegula.StoreLockedException;
import dev.tegula.zoned.device.ZoneDevice;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Recognition and exclusion, which only a kernel can really answer for. */
class KernelOpeningTest {
  @Test
  void recognizesNodesThroughLinks(@TempDir Path directory) throws Exception {
    Path disk = Files.createSymbolicLink(directory.resolve("disk"), device("ZONED_SCSI"));
    Path generic = Files.createSymbolicLink(directory.resolve("generic"), device("ZONED_SCSI_SG"));
    assertThat(List.of(disk, generic)).filteredOn(ZonedBlock::recognizes).containsExactly(disk);
    assertThat(List.of(disk, generic)).filteredOn(Libzbc::recognizes).containsExactly(generic);
    try (ZoneDevice linked = ZonedBlock.open(disk)) {
      assertThat(linked.report()).isNotEmpty();
      assertThatThrownBy(() -> ZonedBlock.open(device("ZONED_SCSI")))
          .isInstanceOf(StoreLockedException.class);
    }
  }

  @Test
  void holdsADiskUnderBothItsNodes() {
    Path disk = device("ZONED_SCSI");
    Path generic = device("ZONED_SCSI_SG");
    for (String library : libraries()) {
      try (ZoneDevice holder = ZonedBlock.open(disk)) {
        assertThatThrownBy(() -> Libzbc.open(generic, library))
            .isInstanceOf(StoreLockedException.class)
            .hasMessageContaining(holder.location());
      }
      try (ZoneDevice holder = Libzbc.open(generic, library)) {
        assertThatThrownBy(() -> ZonedBlock.open(disk)).isInstanceOf(StoreLockedException.class);
        assertThat(holder.report()).isNotEmpty();
      }
    }
  }

  @Test
  void refusesAGenericNodeThatAnotherProcessHasOpen() throws Exception {
    Path generic = device("ZONED_SCSI_SG");
    String library = libraries().get(0);
    Process holder = new ProcessBuilder("sleep", "600").redirectInput(generic.toFile()).start();
    try {
      assertThatThrownBy(() -> Libzbc.open(generic, library))
          .isInstanceOf(StoreLockedException.class);
    } finally {
      holder.destroyForcibly().waitFor();
    }
    Libzbc.open(generic, library).close();
  }

  @Test
  void sendsZnsFromLibzbcToZonedBlock() {
    Path zns = device("ZONED_NVME");
    for (String library : libraries()) {
      assertThatThrownBy(() -> Libzbc.open(zns, library))
          .isExactlyInstanceOf(StoreException.class)
          .hasMessageContaining("storage=zoned-block");
      ZonedBlock.open(zns).close();
    }
  }

  private static List<String> libraries() {
    assumeFalse(KernelDevices.libraries().isEmpty(), "TEGULA_LIBZBC names no library.");
    return KernelDevices.libraries();
  }
}
