import { type JavaServer, LOG4J, startJava } from "./java.ts";
import { mavenClasspath } from "./maven.ts";
import { freePorts } from "./processes.ts";

const FLINK = [
  ...["clients", "table-api-java-bridge", "table-planner-loader", "table-runtime", "json", "connector-base"].map(
    (name) => `org.apache.flink:flink-${name}:2.2.1`,
  ),
  "org.apache.flink:flink-connector-kafka:5.0.0-2.2",
  ...LOG4J,
];

/** Starts a session cluster, and submits to it each SQL script that it is given, and one DataStream job. */
const PROGRAM = `
import java.nio.file.*;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.runtime.minicluster.*;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

public class Session {
  public static void main(String[] args) throws Exception {
    var settings = new Configuration();
    settings.setString("rest.bind-port", args[0]);
    settings.setString("rest.bind-address", "127.0.0.1");
    settings.setString("metrics.fetcher.update-interval", "500ms");
    var cluster = new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(settings).setNumSlotsPerTaskManager(4).build());
    cluster.start();
    var env = StreamExecutionEnvironment.createRemoteEnvironment("127.0.0.1", Integer.parseInt(args[0]));
    env.setParallelism(1).enableCheckpointing(2000);
    var tables = StreamTableEnvironment.create(env);
    for (int i = 3; i < args.length; i++) {
      for (var statement : Files.readString(Path.of(args[i])).split(";\\\\s*\\\\n")) {
        var words = statement.trim().split("'");
        if (words[0].startsWith("SET")) tables.getConfig().set(words[1], words[3]);
        else if (!statement.isBlank()) tables.executeSql(statement);
      }
    }
    if (!args[2].isEmpty()) {
      var source = KafkaSource.<String>builder().setBootstrapServers(args[1]).setTopics(args[2]).setValueOnlyDeserializer(new SimpleStringSchema()).build();
      env.fromSource(source, WatermarkStrategy.noWatermarks(), "events").sinkTo(new DiscardingSink<>());
      env.executeAsync("watcher");
    }
    System.out.println("Jobs submitted");
    Thread.currentThread().join();
  }
}
`;

export interface Flink extends JavaServer {
  readonly url: string;
}

/** `watched` is the topic that the DataStream job reads. Without it there is no such job. */
export async function startFlink(bootstrap: string, scripts: readonly string[], watched = ""): Promise<Flink> {
  const [port] = await freePorts(1);
  const server = await startJava({
    args: ["-cp", await mavenClasspath(FLINK), "Session.java", String(port), bootstrap, watched, ...scripts],
    files: { "Session.java": PROGRAM },
    ready: "Jobs submitted",
  });
  return { ...server, url: `http://127.0.0.1:${port}` };
}
