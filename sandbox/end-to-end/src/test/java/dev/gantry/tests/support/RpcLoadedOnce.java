package dev.gantry.tests.support;

import java.lang.reflect.Proxy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.rpc.RpcSystemLoader;
import org.apache.flink.runtime.rpc.pekko.PekkoRpcSystemLoader;

/**
 * Keeps the classes of Flink's RPC system for all jobs of a {@link WarmJvm}. Flink unpacks and
 * loads them anew for each embedded cluster, which is a fifth of what a short job costs.
 */
public final class RpcLoadedOnce implements RpcSystemLoader {
  private static final RpcSystem LOADED =
      new PekkoRpcSystemLoader().loadRpcSystem(new Configuration());

  /** Flink's own loader has 0, and the lowest wins. */
  @Override
  public int getLoadPriority() {
    return -1;
  }

  @Override
  public RpcSystem loadRpcSystem(Configuration unused) {
    return (RpcSystem)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {RpcSystem.class},
            (proxy, method, arguments) ->
                method.getName().equals("close") ? null : method.invoke(LOADED, arguments));
  }
}
