import { build } from '../../scripts/bundle.ts';

/** End-to-end tests run the built command, as a user would. */
export default build;
