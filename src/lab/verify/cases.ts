import { z } from 'zod';
import { isObject, type Json, type JsonObject } from '../../protocol/json.ts';
import { formatPath } from '../../protocol/strings.ts';
import { UserError } from '../../protocol/user-error.ts';
import { Redactor } from '../../rules/secret/redactor.ts';
import type { Assessment } from '../active/assess.ts';
import { MANNERS } from '../active/inventory.ts';
import type { Aim } from '../active/prober.ts';
import { SINKS } from '../active/slots.ts';
import { TECHNIQUES } from '../active/techniques/index.ts';

const CASES_VERSION = 1;

/** A confirmed flaw, as a place and a kind. It holds no probe: each replay makes its own, with fresh canaries. */
export interface Case extends Aim {
  readonly check: string;
  readonly tool: string;
}

/** An ordinary call, which has to go on working. */
export interface OrdinaryCall {
  readonly tool: string;
  readonly args: JsonObject;
}

export interface Cases {
  readonly version: typeof CASES_VERSION;
  readonly authorized_by: string;
  /** Whether the server was assessed inside a sandbox, and so is never replayed outside one. */
  readonly confined: boolean;
  readonly served_folder?: string;
  readonly cases: readonly Case[];
  readonly calls: readonly OrdinaryCall[];
}

const args: z.ZodType<JsonObject> = z.custom<JsonObject>(isObject, 'must be an object');

const casesSchema: z.ZodType<Cases> = z.strictObject({
  version: z.literal(CASES_VERSION, `must be ${CASES_VERSION}; another release of Gatehouse wrote this file`),
  authorized_by: z.string().min(1),
  confined: z.boolean(),
  served_folder: z.string().optional(),
  cases: z.array(
    z.strictObject({
      check: z.enum(TECHNIQUES.map(({ id }) => id)),
      tool: z.string(),
      manner: z.enum(MANNERS),
      base: args,
      slot: z.strictObject({
        path: z.array(z.union([z.string(), z.literal(0)])),
        type: z.enum(['string', 'number', 'object']),
        sinks: z.array(z.enum(SINKS)),
        address: z.enum(['url', 'host']).optional(),
      }),
    }),
  ),
  calls: z.array(z.strictObject({ tool: z.string(), args })),
});

export function parseCases(value: Json, file: string): Cases {
  const { data, error } = casesSchema.safeParse(value);
  if (data) return data;
  const [issue] = error.issues;
  const place = formatPath(issue?.path.filter((step) => typeof step !== 'symbol') ?? []);
  throw new UserError(`${file} is not a file of regression cases${place && `: at ${place}`}: ${issue?.message}`);
}

/** The file is meant to be committed, so a secret in a named call's arguments is left out of it. */
export function casesOf({ report, scope, proofs, entries, credentials }: Assessment): Cases {
  const redactor = new Redactor({ known: credentials });
  const clean = (given: JsonObject): JsonObject => redactor.redactJson(given, 'eager').body;
  return {
    version: CASES_VERSION,
    authorized_by: report.authorized_by ?? '',
    confined: report.servers.some(({ confined }) => confined),
    served_folder: scope.servedFolder,
    cases: proofs.map(({ technique, entry, slot }) => ({
      check: technique.id,
      tool: entry.tool.name,
      slot,
      manner: entry.manner,
      base: clean(entry.base),
    })),
    calls: entries.flatMap(({ tool, ordinary, manner }) =>
      ordinary && manner !== 'alters' ? [{ tool: tool.name, args: clean(ordinary) }] : [],
    ),
  };
}
