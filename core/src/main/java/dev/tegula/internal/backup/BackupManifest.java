package dev.tegula.internal.backup;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.tegula.CorruptionException;
import dev.tegula.internal.io.Fields;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.RecordReader;
import dev.tegula.internal.io.RecordWriter;
import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.util.Encoder;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The description of one backup: one record of {@link Fields}, in a file of its own.
 *
 * @param position the log position of the store's last commit
 * @param copiedBytes how many bytes this backup added to the directory
 * @param storage the options that choose the storage of a restored store
 * @param state the manifest of a restored store
 * @param files the parts of each of the store's files, by its name
 */
public record BackupManifest(
    long id,
    Instant time,
    long position,
    long copiedBytes,
    Map<String, String> storage,
    ManifestState state,
    SortedMap<String, List<Part>> files) {
  private static final int SUMMARY = 1;
  private static final int STORAGE = 2;
  private static final int STATE = 3;
  private static final int PART = 4;

  Stream<Part> parts() {
    return files.values().stream().flatMap(List::stream);
  }

  /** Returns the size of the store's files. */
  public long bytes() {
    return parts().mapToLong(Part::length).sum();
  }

  /**
   * Writes and syncs a file. Its checksum depends on the id, so it cannot pass for another
   * backup's.
   */
  void write(Storage directory, String name) {
    Encoder record = new Encoder();
    Fields fields = new Fields(record);
    fields.put(
        SUMMARY,
        out -> {
          out.putLong(time.toEpochMilli());
          out.putVarint(position);
          out.putVarint(copiedBytes);
        });
    new TreeMap<>(storage)
        .forEach(
            (key, value) ->
                fields.put(
                    STORAGE,
                    out -> {
                      out.putText(key);
                      out.putText(value);
                    }));
    fields.put(STATE, out -> out.put(Manifest.encode(state)));
    files.forEach(
        (file, parts) -> parts.forEach(part -> fields.put(PART, out -> write(out, file, part))));
    try (WritableFile file = directory.create(name, new Placement.Manifest())) {
      RecordWriter records = new RecordWriter(file, FormatHeader.BACKUP, id, bytes -> {});
      records.begin();
      records.finish(record);
      file.flush();
      file.sync();
    }
  }

  private static void write(Encoder out, String file, Part part) {
    out.putText(file);
    out.putText(part.source());
    out.putVarint(part.from());
    out.putVarint(part.to());
    out.putVarint(Integer.toUnsignedLong(part.checksum()));
  }

  static BackupManifest read(Storage directory, String name, long id) {
    FileLocation origin = FileLocation.of(directory, name);
    try (ReadableFile file = directory.open(name)) {
      RecordReader reader = new RecordReader(file, file.size(), origin, FormatHeader.BACKUP, id);
      Decoder record = reader.nextIntact();
      checkArgument(record != null, "it fails its checksum");
      Parser parser = new Parser(origin, reader.version());
      Fields.read(requireNonNull(record), origin, "backup field", parser);
      checkArgument(parser.state != null, "it has no manifest");
      return new BackupManifest(
          id,
          parser.time,
          parser.position,
          parser.copiedBytes,
          parser.storage,
          requireNonNull(parser.state),
          parser.files);
    } catch (IllegalArgumentException e) {
      throw new CorruptionException(
          "%s is damaged: %s. That backup cannot be restored, so delete the file."
              .formatted(origin, e.getMessage()),
          e);
    }
  }

  private static final class Parser implements Fields.Reader {
    private final FileLocation origin;
    private final int version;
    private final Map<String, String> storage = new TreeMap<>();
    private final SortedMap<String, List<Part>> files = new TreeMap<>();
    private Instant time = Instant.EPOCH;
    private long position;
    private long copiedBytes;
    private @Nullable ManifestState state;

    Parser(FileLocation origin, int version) {
      this.origin = origin;
      this.version = version;
    }

    @Override
    public boolean read(int tag, Decoder in) {
      switch (tag) {
        case SUMMARY -> {
          time = Instant.ofEpochMilli(in.getLong());
          position = in.getVarint();
          copiedBytes = in.getVarint();
        }
        case STORAGE -> storage.put(in.getText(), in.getText());
        case STATE -> state = Manifest.decode(in, origin, version);
        case PART ->
            add(
                in.getText(),
                new Part(in.getText(), in.getVarint(), in.getVarint(), (int) in.getVarint()));
        default -> {
          return false;
        }
      }
      return true;
    }

    /** Both names become paths, so neither may lead out of its directory. */
    private void add(String file, Part part) {
      checkArgument(
          FileNames.isNumbered(file) && Part.isName(part.name()),
          "it names a file that no store has");
      files.computeIfAbsent(file, first -> new ArrayList<>()).add(part);
    }
  }
}
