// Prints recall and false alarms on text that the scoring model was not trained on.
import { reportFlows } from './flows/report.ts';
import { type Inputs, readInputs } from './inputs.ts';
import { reportResults } from './report-results.ts';
import { reportTools } from './report-tools.ts';

const inputs: Inputs = readInputs(process.argv.slice(2));
reportResults(inputs);
reportTools(inputs);
await reportFlows(inputs);
