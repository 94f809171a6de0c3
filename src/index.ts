export type { Config, ServerSettings } from './gateway/config/config.ts';
export { loadConfig } from './gateway/config/load.ts';
export { Gateway } from './gateway/gateway.ts';
export type { Host } from './gateway/host.ts';
export { serveOverHttp } from './gateway/http-front.ts';
export { rulesOf } from './gateway/rule-catalogue.ts';
export { redactText, type SanitizedText, sanitizeText } from './gateway/text.ts';
export { createAuthority, issueCertificate } from './identity/certificates/authority.ts';
export { commandHolder, tlsKeyHolder, verifyCertificate } from './identity/certificates/certificate.ts';
export {
  parseCapabilityCertificate,
  parseExecutionRequest,
  parsePolicyDecision,
  parseSandboxResult,
} from './identity/records.ts';
export * from './lab/index.ts';
export { parseSignatureHeader, signRequest } from './policy/access/signature.ts';
export type { AuditEvent, AuditStatus } from './policy/audit-event.ts';
export { ExactNumber, type Json, type JsonObject, stringifyJson } from './protocol/json.ts';
export { type Notification, type Request, type Response, requestOf } from './protocol/messages.ts';
export { type Call, callFrom, type Open, type Peer, type Receiver, SILENT_RECEIVER } from './protocol/peer.ts';
export type { Principal } from './protocol/principal.ts';
export { UserError } from './protocol/user-error.ts';
export type { RuleInfo } from './rules/rule.ts';
export type { ExecutionRequest, SandboxResult } from './sandbox/execution.ts';
export { createSandbox, type Sandbox, type SandboxSettings } from './sandbox/sandbox.ts';
export { AuditReader, type AuditRecord } from './store/audit/reader.ts';
