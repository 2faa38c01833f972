package dev.gantry.sink.commit;

import dev.gantry.sink.Destination;
import dev.gantry.sink.SourceTopic;
import dev.gantry.sink.keyed.KeyColumns;
import dev.gantry.sink.ledger.KeyEntry;
import dev.gantry.sink.ledger.RunIdentity;
import dev.gantry.sink.table.Encryption;
import dev.gantry.sink.table.MetadataCleanup;
import dev.gantry.sink.table.TableSetup;
import dev.gantry.sink.table.Tables;
import dev.gantry.sink.table.WriteSettings;
import java.util.List;
import org.apache.iceberg.Schema;

/** A table that a launch has made or checked, and then taken over. */
public record TableClaim(Schema schema, RunIdentity run) {
  /** {@code store} is the ledger in {@code tables}. */
  public static TableClaim make(
      Tables tables, LedgerStore store, String runId, List<? extends SourceTopic> topics) {
    Destination destination = tables.destination();
    Schema schema = TableSetup.createOrCheck(tables, destination, topics).schema();
    KeyEntry key = destination.key().map(named -> KeyColumns.resolve(named, schema)).orElse(null);
    new IcebergLedgerStore(tables).createDeadLetterTable();
    Encryption.requireOnBoth(tables, destination);
    MetadataCleanup.configure(tables, destination);
    RunIdentity run = ClaimCommit.commit(store, runId, topics, key);
    TableSetup.applyProperties(tables.main(), destination);
    MetadataCleanup.configure(tables, destination); // The job may just have set gc.enabled.
    WriteSettings.warnOfAnotherFormat(tables.main());
    return new TableClaim(schema, run);
  }
}
