import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { Failure } from "../model/failure.ts";
import { OPERATIONS, routeOf } from "../operations/all.ts";
import { receiveEvents } from "../operations/events/receive.ts";
import { fieldsOf, fromText } from "../operations/fields.ts";
import { word } from "../operations/inputs.ts";
import { authorize, type Operation, parseInput, perform } from "../operations/operation.ts";
import { contextOf } from "./access.ts";
import { jsonWithPaths, recycle } from "./paths-json.ts";

export function canGet({ writes, input }: Operation): boolean {
  return !writes && fieldsOf(input).every(({ type, required }) => type !== "json" || !required);
}

function inputOfQuery(operation: Operation): (request: FastifyRequest) => unknown {
  const fields = new Map(fieldsOf(operation.input).map((field) => [field.name, field]));
  return ({ query }) =>
    Object.fromEntries(
      Object.entries(query ?? {}).map(([name, text]) => {
        const field = fields.get(name);
        return [name, field ? fromText(field, text) : text];
      }),
    );
}

/** A route for each operation: POST with a JSON body, and GET with a query where it changes nothing. */
export function addOperations(app: FastifyInstance): void {
  for (const operation of Object.values<Operation>(OPERATIONS)) {
    const onRequest = async (request: FastifyRequest): Promise<void> => authorize(operation, contextOf(request));
    const answer = async (request: FastifyRequest, reply: FastifyReply, input: unknown): Promise<unknown> => {
      const result = await perform(operation, input, contextOf(request));
      const bytes = jsonWithPaths(result);
      if (!bytes) return result;
      reply.raw.once("finish", () => recycle(bytes));
      return reply.type("application/json; charset=utf-8").send(bytes);
    };
    app.post(routeOf(operation), { onRequest }, (request, reply) => answer(request, reply, request.body));
    if (!canGet(operation)) continue;
    const inputOf = inputOfQuery(operation);
    app.get(routeOf(operation), (request, reply) => answer(request, reply, inputOf(request)));
  }
}

const eventQuery = z.object({ environment: word.optional() });

function environmentOf({ query, url }: FastifyRequest): string | undefined {
  const given = url.includes("environment=") ? { environment: Reflect.get(Object(query), "environment") } : undefined;
  return given && parseInput({ name: "lineage", input: eventQuery }, given).environment;
}

/** The body, which the request then lets go of: held until the commit, it would be copied by every garbage collection. */
function takeBody(request: FastifyRequest): unknown {
  const { body } = request;
  request.body = undefined;
  return body;
}

/** The routes of OpenLineage's HTTP transport. */
export function addIngest(app: FastifyInstance): void {
  const onRequest = async (request: FastifyRequest): Promise<void> => authorize(OPERATIONS.ingest, contextOf(request));
  app.post("/api/v1/lineage", { onRequest }, async (request, reply) => {
    const [failure] = await receiveEvents(contextOf(request), [takeBody(request)], environmentOf(request));
    if (failure) throw failure;
    return reply.code(201).send();
  });
  app.post("/api/v1/lineage/batch", { onRequest }, (request) => {
    if (!Array.isArray(request.body)) throw new Failure("bad-input", "The body of a batch is a JSON array of events.");
    return perform(
      OPERATIONS.ingest,
      { events: takeBody(request), environment: environmentOf(request) },
      contextOf(request),
    );
  });
}
