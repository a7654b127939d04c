import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cached } from "./cache.ts";
import { freePorts, launch, run } from "./processes.ts";
import { pythonEnvironment } from "./python.ts";

// Superset does not start with later versions of Flask-Caching, and uses cachetools without asking for it.
const REQUIREMENTS = ["apache-superset==6.1.0", "flask-caching==2.3.1", "cachetools==5.5.2", "psycopg2-binary==2.9.10"];
const ADMIN = { username: "admin", password: "live-test-password" };

export interface Superset {
  readonly url: string;
  readonly username: string;
  readonly password: string;
  /** Calls `/api/v1/<path>` as the administrator. JSON is parsed, and anything else is given as bytes. */
  send(method: string, path: string, body?: unknown): Promise<unknown>;
  dispose(): Promise<void>;
}

const SET_UP = `
from flask_migrate import upgrade
from superset.app import create_app
with create_app().app_context():
    from superset import appbuilder, security_manager as security
    upgrade()
    appbuilder.add_permissions(update_perms=True)
    security.sync_role_definitions()
    security.add_user("${ADMIN.username}", "Site", "Admin", "admin@example.com", security.find_role("Admin"), "${ADMIN.password}")
`;

async function environmentIn(home: string): Promise<NodeJS.ProcessEnv> {
  const settings = [
    'SECRET_KEY = "a key that only this throwaway server ever uses"',
    `SQLALCHEMY_DATABASE_URI = "sqlite:///${join(home, "superset.db")}"`,
    "WTF_CSRF_ENABLED = TALISMAN_ENABLED = RATELIMIT_ENABLED = PREVENT_UNSAFE_DB_CONNECTIONS = False",
  ];
  await writeFile(join(home, "settings.py"), settings.join("\n"));
  return { ...process.env, SUPERSET_HOME: home, SUPERSET_CONFIG_PATH: join(home, "settings.py") };
}

/** An empty Superset on loopback that can reach PostgreSQL and SQLite. Its migrated database is cached. */
export async function startSuperset(): Promise<Superset> {
  const { python } = await pythonEnvironment(REQUIREMENTS);
  const template = await cached("superset", [REQUIREMENTS, SET_UP], async (folder) =>
    run(python, ["-c", SET_UP], { env: await environmentIn(folder) }),
  );
  const home = await mkdtemp(join(tmpdir(), "headwater-superset-"));
  await copyFile(join(template, "superset.db"), join(home, "superset.db"));
  const [port] = await freePorts(1);
  const serve = `from superset.app import create_app\ncreate_app().run("127.0.0.1", ${port})`;
  const server = await launch(python, ["-c", serve], {
    env: await environmentIn(home),
    isReady: (log) => log.includes("Running on"),
    stopSignal: "SIGTERM",
  });
  const url = `http://127.0.0.1:${port}`;
  const headers: Record<string, string> = {};
  async function send(method: string, path: string, body?: unknown): Promise<unknown> {
    const sent = body === undefined ? headers : { ...headers, "content-type": "application/json" };
    const answer = await fetch(`${url}/api/v1/${path}`, { method, headers: sent, body: JSON.stringify(body) });
    if (!answer.ok)
      throw new Error(
        `${method} ${path} was answered with ${answer.status}: ${await answer.text()}\n${server.log().slice(-3000)}`,
      );
    const isJson = answer.headers.get("content-type")?.includes("json");
    return isJson ? answer.json() : Buffer.from(await answer.arrayBuffer());
  }
  const session = await send("POST", "security/login", { ...ADMIN, provider: "db" });
  headers.authorization = `Bearer ${Object(session).access_token}`;
  async function dispose(): Promise<void> {
    await server.stop();
    await rm(home, { recursive: true, force: true });
  }
  return { url, ...ADMIN, send, dispose };
}
