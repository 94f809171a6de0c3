import { temporaryFolder } from '../../test/support/command.ts';
import { noncesContract } from './nonces.contract.ts';
import { SqliteNonces } from './nonces.ts';

noncesContract('SQLite', (capacity) => {
  const home = temporaryFolder();
  return [new SqliteNonces(home, capacity), new SqliteNonces(home, capacity)];
});
