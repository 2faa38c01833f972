package dev.gantry.distribution;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;

/**
 * Replaces a .tar with a .tar.gz whose jars are not compressed themselves. A jar compresses each
 * class alone, while gzip finds what neighboring classes share, which saves a quarter.
 */
public final class CompressArchive {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Readers that stream a jar expect its manifest and signatures first. */
  private static final Comparator<ZipArchiveEntry> ORDER =
      Comparator.comparing(entry -> entry.getName().startsWith("META-INF/") ? "" : entry.getName());

  private CompressArchive() {}

  public static void main(String[] arguments) throws IOException {
    Path tar = Path.of(arguments[0]);
    try (TarArchiveInputStream in =
            new TarArchiveInputStream(new BufferedInputStream(Files.newInputStream(tar)));
        TarArchiveOutputStream out =
            new TarArchiveOutputStream(
                new GZIPOutputStream(Files.newOutputStream(Path.of(tar + ".gz")), BUFFER_BYTES))) {
      out.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      for (TarArchiveEntry entry; (entry = in.getNextEntry()) != null; ) {
        byte[] contents = contentsOf(entry.getName(), in);
        TarArchiveEntry copy = new TarArchiveEntry(entry.getName());
        copy.setMode(entry.getMode());
        copy.setModTime(entry.getModTime());
        copy.setSize(contents.length);
        out.putArchiveEntry(copy);
        out.write(contents);
        out.closeArchiveEntry();
      }
    }
    Files.delete(tar);
  }

  private static byte[] contentsOf(String name, InputStream in) throws IOException {
    return name.endsWith(".jar") ? uncompressed(in.readAllBytes()) : in.readAllBytes();
  }

  private static byte[] uncompressed(byte[] jar) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(3 * jar.length);
    try (ZipFile in = ZipFile.builder().setByteArray(jar).get();
        ZipArchiveOutputStream out = new ZipArchiveOutputStream(bytes)) {
      List<ZipArchiveEntry> entries = Collections.list(in.getEntriesInPhysicalOrder());
      entries.sort(ORDER);
      for (ZipArchiveEntry entry : entries) {
        try (InputStream contents = in.getInputStream(entry)) {
          store(entry, contentsOf(entry.getName(), contents), out);
        }
      }
    }
    return bytes.toByteArray();
  }

  /** The JDK's writer would refuse the names that some of these jars list twice. */
  private static void store(ZipEntry original, byte[] contents, ZipArchiveOutputStream out)
      throws IOException {
    CRC32 checksum = new CRC32();
    checksum.update(contents);
    ZipArchiveEntry entry = new ZipArchiveEntry(original.getName());
    entry.setMethod(ZipEntry.STORED);
    entry.setTime(original.getTime());
    entry.setSize(contents.length);
    entry.setCrc(checksum.getValue());
    out.putArchiveEntry(entry);
    out.write(contents);
    out.closeArchiveEntry();
  }
}
