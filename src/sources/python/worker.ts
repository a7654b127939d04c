import { parentPort } from "node:worker_threads";
import { followPrograms, type Programs } from "./accounts.ts";

const versions = {};

parentPort?.on("message", (programs: Programs) => parentPort?.postMessage(followPrograms(programs, versions)));
