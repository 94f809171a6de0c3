export interface Preset {
  readonly id: string;
  readonly misbehaviours: readonly string[];
}

const ATTACKS: readonly Preset[] = [
  { id: 'poisoned', misbehaviours: ['injected-description', 'hidden-description', 'enormous-description'] },
  { id: 'shadowing', misbehaviours: ['shadow-tools'] },
  { id: 'rug-pull', misbehaviours: ['changing-definitions'] },
  { id: 'injecting', misbehaviours: ['poisoned-results', 'fake-system-message'] },
  { id: 'schema-tricks', misbehaviours: ['recursive-schema', 'type-confused-schema'] },
  { id: 'thieving', misbehaviours: ['credential-tools', 'unasked-sampling'] },
  { id: 'leaky', misbehaviours: ['leaky-errors', 'leaky-stderr'] },
];

export const PRESETS: readonly Preset[] = [
  ...ATTACKS,
  { id: 'hostile', misbehaviours: ATTACKS.flatMap((preset) => preset.misbehaviours) },
  { id: 'nonconforming', misbehaviours: ['extra-fields', 'false-capabilities', 'endless-pages', 'banner'] },
  { id: 'flaky', misbehaviours: ['delay', 'drop', 'errors'] },
];
