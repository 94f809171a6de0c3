import { asObject, asString, canonicalJson, type JsonObject } from '../../protocol/json.ts';
import { formatPath, type JsonPath } from '../../protocol/strings.ts';
import type { Assessment } from './assess.ts';
import type { Proof } from './engagement.ts';
import { valueAt } from './slots.ts';

/** What the gateway is to enforce for one server, apart from how that server is started. */
export interface Policy {
  readonly tools: readonly string[];
  readonly capabilities: readonly string[];
  /** By tool: a schema that its arguments must also satisfy. */
  readonly constraints: Readonly<Record<string, JsonObject>>;
  /** Tools whose every call waits for a person. */
  readonly held: readonly string[];
  /** Set if the server must be confined to this folder. */
  readonly confineTo?: string;
}

/** Measures that were tried and failed, each of which a hold replaces. */
export interface Setbacks {
  readonly tools: readonly string[];
  readonly confinement: boolean;
}

/** The gateway reads these names as globs, so a server must not be able to choose one that matches everything. */
function isLiteral(name: string): boolean {
  return !name.includes('*');
}

function nested([step, ...rest]: JsonPath, schema: JsonObject): JsonObject {
  if (step === undefined) return schema;
  // The type is fixed too, or a value of another type would slip past the inner schema.
  if (typeof step === 'number') return { type: 'array', items: nested(rest, schema) };
  return { type: 'object', properties: { [step]: nested(rest, schema) } };
}

function allOf(schemas: readonly JsonObject[]): JsonObject {
  const distinct = [...new Map(schemas.map((schema) => [canonicalJson(schema), schema])).values()];
  return distinct.length === 1 ? asObject(distinct[0]) : { allOf: distinct };
}

function constraintOf(proofs: readonly Proof[], served: string | undefined): JsonObject {
  const bySlot = new Map<string, { path: JsonPath; schemas: JsonObject[] }>();
  for (const { remedy, entry, slot } of proofs) {
    if (typeof remedy !== 'function') continue;
    const example = entry.named ? asString(valueAt(entry.ordinary, slot.path)) : undefined;
    const declared = Object.keys(asObject(asObject(entry.tool.inputSchema).properties));
    const key = formatPath(slot.path);
    const schemas = [...(bySlot.get(key)?.schemas ?? []), remedy({ slot, example, served, declared })];
    bySlot.set(key, { path: slot.path, schemas });
  }
  return allOf([...bySlot.values()].map(({ path, schemas }) => nested(path, allOf(schemas))));
}

/** The least that the server needs, and for each confirmed flaw the mildest measure that has not failed. */
export function policyFor({ entries, proofs, offers, scope }: Assessment, setbacks: Setbacks): Policy {
  const needsHold = ({ remedy, entry }: Proof): boolean =>
    remedy === 'hold' || (remedy === 'confine' && setbacks.confinement) || setbacks.tools.includes(entry.tool.name);
  const names = entries.map(({ tool }) => tool.name).filter(isLiteral);
  const proofsOf = (name: string): Proof[] => proofs.filter(({ entry }) => entry.tool.name === name);
  const isDestructive = (name: string): boolean =>
    entries.some(({ tool, traits, skipped }) => tool.name === name && skipped !== undefined && traits.has('destroys'));
  const constrained = names.filter(
    (name) => !setbacks.tools.includes(name) && proofsOf(name).some(({ remedy }) => typeof remedy === 'function'),
  );
  const confines = !setbacks.confinement && proofs.some(({ remedy }) => remedy === 'confine');
  return {
    tools: names,
    capabilities: offers,
    constraints: Object.fromEntries(
      constrained.map((name) => [name, constraintOf(proofsOf(name), scope.servedFolder)]),
    ),
    held: names.filter((name) => proofsOf(name).some(needsHold) || isDestructive(name)),
    confineTo: confines ? scope.servedFolder : undefined,
  };
}
