package dev.gantry.tests.support;

import java.io.IOException;
import org.junit.rules.ExternalResource;

/** A class rule: one session cluster, which the class's tests use one after another. */
public final class SharedCluster extends ExternalResource {
  private final Scenario owner = new Scenario();
  private FlinkCluster cluster;
  private JobServer jobServer;

  /** The cluster, with this many TaskManagers at least. The test's jobs end when the test does. */
  public FlinkCluster lendTo(Scenario scenario, int taskManagers) throws Exception {
    if (cluster == null) {
      owner.prepare();
      cluster = new FlinkCluster(owner);
    }
    cluster.startSession(taskManagers).lendTo(scenario);
    return cluster;
  }

  /** Beam's job server, in front of the cluster. */
  public JobServer jobServer() throws IOException {
    if (jobServer == null) {
      jobServer = JobServer.inFrontOf(cluster, owner);
    }
    return jobServer;
  }

  @Override
  protected void after() {
    if (cluster != null) {
      owner.after();
    }
  }
}
