import { compatibilityForm } from '../../base/decoders.ts';
import { fold } from '../injection/text/fold.ts';

/** Equal for names that differ only in look-alike letters, case or separators. For comparing, never for showing. */
export function nameSkeleton(name: string): string {
  return fold(compatibilityForm(name))
    .replace(/[^\p{L}\p{N}]|[\u115f\u1160\u3164]/gu, '')
    .replace(/[1i]/g, 'l')
    .replaceAll('0', 'o')
    .replaceAll('rn', 'm');
}
