import { resolve } from 'node:path';
import { type Awaitable, andThen } from '../../base/awaitable.ts';
import { formatPath } from '../../base/strings.ts';
import { Pace } from '../../base/threads/pace.ts';
import type { Act, LossUse } from '../../describe/act.ts';
import type { Stake } from '../../describe/loss/loss.ts';
import { spelledOut, withParents } from '../../describe/loss/made.ts';
import { LOSS_RULES } from '../../rules/loss/index.ts';
import type { Detection } from '../../rules/rule.ts';
import { actOf, type Crossing } from '../crossing.ts';
import type { Disk } from '../disk.ts';
import { newFolders, type OwnWork } from '../own-work.ts';
import type { JudgedServer } from '../settings.ts';
import { type Ruling, rulingOn, type Stage } from '../stage.ts';

/** Each look starts a few processes. What a call has at stake beyond these is taken to be lost. */
const MAX_LOOKS: number = 8;

/** What shows that a server's process only relays to another machine or a container. */
const RELAYS: RegExp = /docker|podman|nerdctl|kube|ssh|wsl|remote|proxy|gateway|sandbox|:\/\//i;

/** The folder that a server is started in, if it runs on this machine and in one place for everybody. */
export function folderOf({ command, args = [], cwd = '.', isPerCaller }: JudgedServer): string | undefined {
  if (isPerCaller) return undefined;
  return command === undefined || [command, ...args].some((word) => RELAYS.test(word)) ? undefined : resolve(cwd);
}

/** Holds what cannot be undone, unless it is the agent's own scratch work or the disk shows that nothing would be lost. */
export function lossStage(disk: Disk, ownWork: Pick<OwnWork, 'note' | 'of'>, serverFolder?: string): Stage {
  async function inspect(crossing: Crossing, act: Act): Promise<Ruling | undefined> {
    const cwd = act.cwd ?? serverFolder;
    const work = await ownWork.of(crossing);
    const pace = new Pace();
    let looks = 0;
    const holdsNothing = async (stake: Stake, { folder, after }: LossUse): Promise<boolean> => {
      const place = cwd === undefined ? undefined : { cwd, folder, isCertain: act.cwd !== undefined };
      if (++looks > MAX_LOOKS) return stake.is === 'older changes';
      if (stake.is === 'older changes') return !place || !(await disk.hasChangesBefore(work.since, stake.paths, place));
      const madeNow = newFolders(after, act, disk, serverFolder);
      const isOwn = (written: string): boolean => {
        const path = spelledOut(folder, written);
        if (path === undefined || written.includes('{')) return false;
        // A repository that an earlier call cloned may since have been worked in.
        return (
          withParents(path).some((parent) => madeNow.includes(parent)) || (stake.is === 'files' && work.owns(path))
        );
      };
      // In any other new folder, git acts on the repository round it.
      const isInClone = after.some(({ path, isRepository }) => isRepository && path === spelledOut(folder, '.'));
      if (stake.is !== 'files') return (isInClone && isOwn('.')) || (!!place && disk.isSafe(stake, place));
      const paths: string[] = [];
      for (const path of stake.paths) {
        await pace.giveWay();
        if (!isOwn(path)) paths.push(path);
      }
      return paths.length === 0 || (!!place && disk.isSafe({ ...stake, paths }, place));
    };
    const isHarmless = async (loss: LossUse): Promise<boolean> => {
      for (const stake of loss.stakes ?? []) if (!(await holdsNothing(stake, loss))) return false;
      return loss.stakes !== undefined;
    };
    const found: Detection[] = [];
    for (const rule of LOSS_RULES.filter(crossing.server.rulesOn(crossing.tool))) {
      for (const loss of act.losses) {
        const [hit] = rule.detect(loss);
        if (!hit || (await isHarmless(loss))) continue;
        found.push({ ...hit, rule, where: formatPath(loss.at) || undefined });
        break;
      }
    }
    return rulingOn(crossing, found);
  }

  return {
    name: 'regex',
    judges: 'client',
    judge(crossing: Crossing): Awaitable<Ruling | undefined> {
      if (crossing.arguments === undefined && crossing.tool === undefined) return undefined;
      return andThen(actOf(crossing), (act) => (act.losses.length === 0 ? undefined : inspect(crossing, act)));
    },
    passed: (crossing: Crossing): Awaitable<void> => ownWork.note(crossing, disk, serverFolder),
  };
}
