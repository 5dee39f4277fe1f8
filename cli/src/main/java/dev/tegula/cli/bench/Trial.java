package dev.tegula.cli.bench;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The job of one benchmark JVM: some work on one engine.
 *
 * @param peer the name of the peer, or null for Tegula
 * @param options Tegula's options. Peers use only those of {@link Peer.Terms}
 * @param peerCache the size of a peer's cache, or zero for one that holds all the data
 */
public record Trial(
    String label, @Nullable String peer, Map<String, String> options, long peerCache, Work work) {
  private static final Gson GSON = new Gson();

  /** The JSON form. {@code kind} is the class name of the work, which is needed to parse it. */
  private record Json(
      String label,
      @Nullable String peer,
      Map<String, String> options,
      long peerCache,
      String kind,
      JsonElement work) {}

  String toJson() {
    return GSON.toJson(
        new Json(
            label, peer, options, peerCache, work.getClass().getName(), GSON.toJsonTree(work)));
  }

  static Trial fromJson(String text) throws ClassNotFoundException {
    Json json = GSON.fromJson(text, Json.class);
    Work work = GSON.fromJson(json.work, Class.forName(json.kind).asSubclass(Work.class));
    return new Trial(json.label, json.peer, json.options, json.peerCache, work);
  }
}
