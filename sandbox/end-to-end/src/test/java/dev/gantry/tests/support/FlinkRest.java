package dev.gantry.tests.support;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Comparator;
import java.util.stream.StreamSupport;

/** The JSON API of a Flink, or of its Prometheus, that a test has started on this machine. */
public record FlinkRest(int port) {
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final ObjectMapper JSON = new ObjectMapper();

  public JsonNode get(String path) throws Exception {
    return send(request(path));
  }

  public JsonNode lastJob() throws Exception {
    JsonNode last =
        StreamSupport.stream(get("/jobs/overview").path("jobs").spliterator(), false)
            .max(Comparator.comparingLong(job -> job.get("start-time").asLong()))
            .orElseThrow();
    return get("/jobs/" + last.get("jid").asText());
  }

  public JsonNode checkpointsOfLastJob() throws Exception {
    return get("/jobs/" + lastJob().get("jid").asText() + "/checkpoints");
  }

  /** Asks each job that has not ended to do so, and says how many there were. */
  int cancelJobs() throws Exception {
    int live = 0;
    for (JsonNode job : get("/jobs/overview").get("jobs")) {
      if (job.get("end-time").asLong() < 0) {
        send(
            request("/jobs/" + job.get("jid").asText())
                .method("PATCH", HttpRequest.BodyPublishers.noBody()));
        live++;
      }
    }
    return live;
  }

  /** Takes a savepoint of the running job, and gives its path. */
  public String savepoint(File folder) throws Exception {
    String savepoints = "/jobs/" + lastJob().get("jid").asText() + "/savepoints";
    String body = "{\"target-directory\":\"" + folder.toURI() + "\"}";
    String status =
        savepoints
            + "/"
            + send(request(savepoints).POST(HttpRequest.BodyPublishers.ofString(body)))
                .get("request-id")
                .asText();
    Wait.until(
        "the savepoint is taken", () -> get(status).at("/status/id").asText().equals("COMPLETED"));
    return get(status).requiredAt("/operation/location").asText();
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .version(HttpClient.Version.HTTP_1_1);
  }

  private static JsonNode send(HttpRequest.Builder request) throws Exception {
    return JSON.readTree(HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString()).body());
  }
}
