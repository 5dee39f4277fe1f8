package dev.tegula.internal.io.directory;

import java.util.regex.Pattern;

/**
 * The files that version control, desktops and file systems leave in a directory that is otherwise
 * empty.
 */
final class Clutter {
  private static final Pattern NAMES =
      Pattern.compile(
          String.join(
              "|",
              "\\.(git)?keep|\\.git(ignore|attributes)|\\.placeholder|\\.empty",
              "\\.DS_Store|\\._.*|\\.fseventsd|\\.Spotlight-V100|\\.TemporaryItems|\\.localized|\\.metadata_never_index",
              "Thumbs\\.db|desktop\\.ini|\\$RECYCLE\\.BIN|System Volume Information",
              "lost\\+found|\\.directory|\\.Trash(es|-\\d+)?|\\.snapshots?|\\.zfs|\\.nfs\\p{XDigit}+|@eaDir"),
          Pattern.CASE_INSENSITIVE);

  private Clutter() {}

  static boolean includes(String name) {
    return NAMES.matcher(name).matches();
  }
}
