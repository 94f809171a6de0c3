import { metaOf, withMeta } from '../../protocol/eras.ts';
import { asObject, isObject, type JsonObject } from '../../protocol/json.ts';

const RELATED_TASK: string = 'io.modelcontextprotocol/related-task';

/** Servers choose their own task ids, so each is prefixed: one server can then never answer for another's task. */
export function withTaskPrefix(prefix: string, body: JsonObject): JsonObject {
  const prefixed = (task: JsonObject): JsonObject =>
    typeof task.taskId === 'string' ? { ...task, taskId: `${prefix}__${task.taskId}` } : task;
  const own = isObject(body.task) ? { ...body, task: prefixed(body.task) } : prefixed(body);
  const related = metaOf(body)[RELATED_TASK];
  return related === undefined ? own : withMeta(own, { [RELATED_TASK]: prefixed(asObject(related)) });
}
