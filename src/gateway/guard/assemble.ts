import { homedir } from 'node:os';
import { PolicyEngine } from '../../policy/engine.ts';
import { DefinitionScreen } from '../../policy/pins/definition-screen.ts';
import { type OwnedSecret, SecretLedger } from '../../policy/secret-ledger.ts';
import { ServerPolicy } from '../../policy/server-policy.ts';
import type { Stage } from '../../policy/stage.ts';
import { askLabelStage, askLimitStage } from '../../policy/stages/asks.ts';
import { auditRequiredStage } from '../../policy/stages/audit-required.ts';
import { capabilityStage } from '../../policy/stages/capabilities.ts';
import { codeStage } from '../../policy/stages/code.ts';
import { namespaceStage } from '../../policy/stages/namespace.ts';
import { pathStage } from '../../policy/stages/paths.ts';
import { patternStage } from '../../policy/stages/patterns.ts';
import { PinStage } from '../../policy/stages/pin.ts';
import { redactStage } from '../../policy/stages/redact.ts';
import { sanitizeStage } from '../../policy/stages/sanitize.ts';
import { constraintStage, schemaStage } from '../../policy/stages/schema.ts';
import { secretLeavingStage } from '../../policy/stages/secrets.ts';
import type { TaskOrigins } from '../../policy/stages/tasks.ts';
import type { Redactor } from '../../rules/secret/redactor.ts';
import type { Config, ServerSettings } from '../config/config.ts';
import type { Journal } from '../journal.ts';
import type { Stores } from '../stores.ts';
import { Approvals } from './approvals.ts';
import type { Guard } from './guard.ts';
import { realLocation } from './real-location.ts';
import { Recorder } from './recorder.ts';
import { sanitizeInWorker } from './scanning-thread.ts';

const DEFAULT_TIMEOUT_SECONDS: number = 3600;

export interface GuardParts {
  readonly home: string;
  readonly stores: Stores;
  readonly journal: Journal;
  readonly redactor: Redactor;
  readonly secrets: readonly OwnedSecret[];
  /** Signatures, access rules and certificates, where they are configured. */
  readonly identityStages: readonly Stage[];
}

export type GuardMaker = (name: string, server: ServerSettings, tasks: TaskOrigins) => Guard;

/** Builds the stages that all servers share under this configuration, and returns how to finish them for one. */
export async function guardMaker(config: Config, parts: GuardParts): Promise<GuardMaker> {
  const { home, stores, journal, redactor } = parts;
  const ledger = new SecretLedger(parts.secrets, stores.seenSecrets);
  const ownPaths = [home, config.source?.file, config.pins?.lockFile, config.audit?.path].filter(
    (path) => path !== undefined,
  );
  const asks = config.asks ?? {};
  const shared: Stage[] = [
    ...(config.audit?.required ? [auditRequiredStage(journal)] : []),
    ...parts.identityStages,
    capabilityStage,
    await patternStage({ patterns: config.patterns, ownPaths, homeFolder: homedir() }),
    secretLeavingStage(redactor, ledger),
    codeStage,
    namespaceStage,
    schemaStage,
    ...Object.values(stores.history.stages),
    askLimitStage(asks),
    redactStage(redactor, ledger),
    askLabelStage(asks),
  ];
  const now = (): number => journal.now();
  const approvals = new Approvals(stores.approvals, redactor, config.approvals?.expireSeconds);
  const recorder = new Recorder(journal, redactor);

  return (name: string, server: ServerSettings, tasks: TaskOrigins): Guard => {
    const screen = new DefinitionScreen();
    const constraints = Object.entries(server.toolSettings ?? {}).flatMap(([glob, tool]) => [
      ...(tool.arguments ? [constraintStage(glob, tool.arguments)] : []),
      ...(tool.paths ? [pathStage(glob, tool.paths, realLocation)] : []),
    ]);
    const rules = { ...config.rules, ...server.rules };
    return {
      policy: new ServerPolicy(name, { ...server, profile: server.profile ?? config.profile, rules }),
      engine: new PolicyEngine([
        ...shared,
        tasks,
        new PinStage(stores.pins, screen),
        ...constraints,
        sanitizeStage(screen, sanitizeInWorker),
      ]),
      timeoutMs: (server.timeoutSeconds ?? config.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
      ...{ tasks, approvals, recorder, now },
    };
  };
}
