package dev.gantry.sink.maintenance;

import static dev.gantry.sink.maintenance.MaintainedTable.MAIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gantry.sink.Destination;
import dev.gantry.sink.commit.IcebergLedgerStore;
import dev.gantry.sink.commit.TableChange;
import dev.gantry.sink.table.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileInfo;
import org.junit.Test;

public class OrphanFilesTest extends NumbersTable {
  @Test
  public void orphansGoOnlyWhenOldAndOnlyFromAFolderOfOneTable() throws IOException {
    launch("2");
    IntStream.range(0, 2).forEach(i -> commit(Duration.ZERO));
    actions.compact(plan(), () -> {}).orElseThrow();
    Path orphan = Path.of(write(99).location());
    Instant later = Instant.now().plus(Duration.ofDays(4));

    assertThat(actions.removeOrphans(MAIN, Instant.now().plus(Duration.ofDays(2)), false))
        .isEmpty();
    assertThat(
            OrphanFiles.find(
                table(), tables.markFor(tables.name()), List.of(orphan.toString()), later))
        .isEmpty();
    Path stranger =
        Files.copy(
            Path.of(
                ((HasTableOperations) tables.deadLetters())
                    .operations()
                    .current()
                    .metadataFileLocation()),
            Path.of(table().location(), "metadata/00001-other.metadata.json"));
    assertThat(actions.removeOrphans(MAIN, later, false)).isEmpty();
    Files.delete(stranger);
    assertThat(actions.removeOrphans(MAIN, later, true)).hasSize(1);
    assertThat(orphan).exists();
    assertThat(actions.removeOrphans(MAIN, later, false)).hasSize(1);
    assertThat(orphan).doesNotExist();
  }

  @Test
  public void aRegisteredCopyAndItsOriginalKeepEachOthersFiles() {
    launch("2");
    commit(Duration.ZERO);
    Table copy = tables.catalog().registerTable(TableIdentifier.of("db", "copy"), metadataFile());
    copy.newAppend().appendFile(write(50)).commit();
    commit(Duration.ZERO);
    String orphan = write(99).location();
    Instant later = Instant.now().plus(Duration.ofDays(4));

    assertThat(
            OrphanFiles.find(
                copy, tables.markFor(TableIdentifier.of("db", "copy")), List.of(), later))
        .extracting(FileInfo::location)
        .containsExactly("file:" + orphan);
    assertThat(actions.removeOrphans(MAIN, later, false)).hasSize(1);

    assertThat(
            IcebergGenerics.read(tables.catalog().loadTable(TableIdentifier.of("db", "copy")))
                .build())
        .extracting(row -> row.get(0))
        .containsExactlyInAnyOrder(0L, 50L);
    assertThat(numbers()).containsExactly(0L, 1L);
  }

  @Test
  public void theFileOfACommitThatLostARaceGoesAndThatOfAJobOnACopyStays() {
    launch("2");
    commit(Duration.ZERO);
    tables.catalog().registerTable(TableIdentifier.of("db", "copy"), metadataFile());
    try (Tables copy = Tables.connect(Destination.of(destination.catalog(), "db.copy"));
        Tables loser = Tables.connect(destination)) {
      IcebergLedgerStore.TableView onCopy = new IcebergLedgerStore(copy).read();
      onCopy.commit(onCopy.stored().ledger(), TableChange.NONE);
      IcebergLedgerStore.TableView stale = new IcebergLedgerStore(loser).read();
      commit(Duration.ZERO);
      assertThatThrownBy(() -> stale.commit(stale.stored().ledger(), TableChange.NONE))
          .isInstanceOf(CommitFailedException.class);
    }

    assertThat(actions.removeOrphans(MAIN, Instant.now().plus(Duration.ofDays(4)), false))
        .filteredOn(file -> file.location().endsWith(".metadata.json"))
        .hasSize(1);
    assertThat(
            IcebergGenerics.read(tables.catalog().loadTable(TableIdentifier.of("db", "copy")))
                .build())
        .hasSize(1);
  }

  @Test
  public void theTablesOwnOldMetadataAndAHalfWrittenFileStillGo() throws IOException {
    launch("2");
    table()
        .updateProperties()
        .set(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "false")
        .set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "2")
        .commit();
    IntStream.range(0, 6).forEach(i -> commit(Duration.ZERO));
    Path folder = Path.of(table().location(), "metadata");
    Files.writeString(folder.resolve("00009-half.metadata.json"), "{\"format-version\": 2, \"tab");
    Files.writeString(folder.resolve("00009-empty.metadata.json"), "");
    Files.write(
        folder.resolve("00009-half.gz.metadata.json"),
        new byte[] {0x1f, (byte) 0x8b, 8, 0, 0, 0, 0, 0, 0, 0});

    actions.removeOrphans(MAIN, Instant.now().plus(Duration.ofDays(4)), false);

    assertThat(folder.toFile().list((parent, name) -> name.endsWith(".metadata.json"))).hasSize(3);
    assertThat(numbers()).hasSize(6);
  }

  private String metadataFile() {
    return ((HasTableOperations) table()).operations().current().metadataFileLocation();
  }
}
