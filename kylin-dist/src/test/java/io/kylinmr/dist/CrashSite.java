package io.kylinmr.dist;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** What {@link CrashDriver} needs of a runtime. */
interface CrashSite {
  /** For every server: retired segments expire at once, and only the driver cleans up. */
  List<String> SETTINGS =
      List.of(
          "kylin.cube.history-days=0",
          "kylin.storage.cleanup-interval-minutes=0",
          "kylin.storage.cells-per-block=3");

  /** The server that runs jobs now. */
  WatchedServer runner();

  /** The server that answers queries. */
  WatchedServer reader();

  /** Waits until a task of the step has a process, and says false if the step ends first. */
  boolean awaitTask(InjectedFault blow, String job) throws Exception;

  /**
   * Causes the fault, lets the server go on, and ends the fault as an operator would. Says whether
   * it has found something to hit.
   *
   * @param job null in a cleanup
   */
  boolean strike(InjectedFault blow, String job) throws Exception;

  /** Checks what only this runtime promises of a job that has finished. */
  void checkFinished(JsonNode job) throws Exception;

  /** The paths of all files and folders of Hive, HBase and the workspace. */
  List<String> paths() throws Exception;

  /** Whatever else is still there of work that has ended. */
  List<String> leftovers() throws Exception;
}
