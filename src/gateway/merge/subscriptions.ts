import { asArray, asObject, type Json, type JsonObject } from '../../protocol/json.ts';
import type { Notification, Request, Response } from '../../protocol/messages.ts';
import type { Call, Receiver } from '../../protocol/peer.ts';
import { grantedFilter, type Listeners } from '../bridge/listeners.ts';
import { mergedCapabilities } from './greeting.ts';
import type { Member } from './member.ts';
import type { Roster } from './roster.ts';
import type { Route, Router } from './router.ts';

interface MergedParts {
  readonly roster: Roster;
  readonly router: Router;
  readonly listeners: Listeners;
}

function shareOf(member: Member, routes: readonly Route[], key: string): Json[] | undefined {
  const own = routes.flatMap((route) =>
    'member' in route && route.member === member ? [route.params[key] ?? null] : [],
  );
  return own.length > 0 ? own : undefined;
}

/** One listen stream fed by a stream to each member. Each is asked only for its own resources and tasks. */
export async function listenToAll(
  request: Request,
  call: Call,
  { roster, router, listeners }: MergedParts,
  from: (server: string, back: Receiver) => Receiver,
): Promise<Response> {
  const wanted = asObject(request.params?.notifications);
  const resources: Route[] = [];
  for (const uri of asArray(wanted.resourceSubscriptions)) resources.push(await router.byUri({ uri }, request, call));
  const tasks = asArray(wanted.taskIds).map((taskId) => router.byTask({ taskId }));
  let isAcknowledged = false;

  const listening = await roster.gather(request, call, (member) => {
    const notifications: JsonObject = {
      ...wanted,
      resourceSubscriptions: shareOf(member, resources, 'uri'),
      taskIds: shareOf(member, tasks, 'taskId'),
    };
    const client = from(member.name, call.back);
    return new Promise((ready) => {
      const notify = (event: Notification): void => {
        if (event.method === 'notifications/subscriptions/acknowledged') ready(true);
        else if (isAcknowledged) client.notify(event);
      };
      void member.peer
        .request({ ...request, params: { ...request.params, notifications } }, { ...call, back: { ...client, notify } })
        .then(ready);
    });
  });
  isAcknowledged = true;
  const granted = grantedFilter(wanted, mergedCapabilities(listening.map(([member]) => member)));
  return listeners.serve(request, call, { ...granted, taskIds: wanted.taskIds });
}
