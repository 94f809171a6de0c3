export { ExactNumber, type Json, type JsonObject } from './protocol/json.ts';
export type { Call, Peer, Receiver } from './protocol/peer.ts';
