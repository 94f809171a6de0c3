import type { Command } from 'commander';
import { Backups } from '../../clients/backups.ts';
import { takeInventory } from '../../clients/inventory.ts';
import { locationsOn } from '../../clients/locations.ts';
import { planUninstall } from '../../clients/plan.ts';
import {
  addEditOptions,
  type EditFlags,
  isAgreed,
  ofChosenClients,
  reportProblems,
  showPlans,
  thisMachine,
  writePlans,
} from '../client-edits.ts';
import type { DefineCommand } from '../command.ts';
import { homePath } from '../home.ts';

const HELP: string = `
A file that nobody has edited since "gatehouse install" gets its original bytes back. In any other, only the wrappers
go and your edits stay. Project files are found from any folder. The audit log and the pins are kept.

Example:
  gatehouse uninstall --client cursor`;

async function uninstall(flags: EditFlags): Promise<void> {
  const backups = new Backups(homePath());
  const inventory = takeInventory([...backups.locations(), ...locationsOn(thisMachine())]);
  const { files, problems } = ofChosenClients(inventory, flags);
  const plans = planUninstall(files, backups);
  showPlans(plans);
  reportProblems(problems);
  if (await isAgreed(plans, flags)) writePlans(plans, backups);
}

export const define: DefineCommand = (command: Command): void => {
  addEditOptions(command).addHelpText('after', HELP).action(uninstall);
};
