import { expect, it } from 'vitest';
import { sizeAt } from '../bench/soak/plan.ts';
import { soak } from '../bench/soak/soak.ts';

it.skipIf(process.platform === 'win32')(
  'loses no reply, process or record while servers are killed and clients drop',
  { timeout: 180_000 },
  async () => expect(await soak(sizeAt(0.0005), 1, () => {})).toEqual([]),
);
