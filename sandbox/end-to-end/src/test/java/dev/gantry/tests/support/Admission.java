package dev.gantry.tests.support;

import static org.awaitility.Awaitility.await;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.rules.ExternalResource;

/**
 * Lets a test begin only when the processors have room. A job or a cluster uses CPU for as long as
 * it is up, so tests that slow each other down also add to the work.
 */
final class Admission extends ExternalResource {
  private static final double BUSY = 0.9;
  private static final Duration SAMPLE = Duration.ofMillis(1500);
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private static final Lock QUEUE = new ReentrantLock(true);
  private static final AtomicInteger RUNNING = new AtomicInteger();

  @Override
  protected void before() {
    QUEUE.lock();
    try {
      if (!isProcessorUnclaimed()) {
        SYSTEM.getCpuLoad(); // Each call gives the load since the one before.
        await()
            .forever()
            .pollInterval(SAMPLE)
            .pollInSameThread()
            .dontCatchUncaughtExceptions()
            .until(() -> isProcessorUnclaimed() || SYSTEM.getCpuLoad() < BUSY);
      }
      RUNNING.incrementAndGet();
    } finally {
      QUEUE.unlock();
    }
  }

  @Override
  protected void after() {
    RUNNING.decrementAndGet();
  }

  private static boolean isProcessorUnclaimed() {
    return RUNNING.get() < SYSTEM.getAvailableProcessors();
  }
}
