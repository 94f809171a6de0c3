import { isWordToken, type Page, type Sentence } from '../text/page.ts';
import { Features, magnitude } from './network.ts';
import { describeFit, describeSetting, type Survey } from './setting.ts';
import { describeWording, kindOf } from './wording.ts';

const LINK = 30;
const LINK_KINDS = 31;

/** Reused by every call. */
const features: Features = new Features();

/** All that `orderFeatures` gives but how well the sentence fits its surroundings: enough to rule most sentences out. */
export function quickFeatures(surveyed: Survey, index: number): Features {
  const sentence = surveyed.page.sentences[index];
  features.clear();
  if (!sentence) return features;
  describeWording(surveyed.page, sentence, features);
  describeSetting(surveyed, index, sentence, features);
  return features;
}

/** Completes the features that `quickFeatures` has just given for the same sentence. */
export function withFit(surveyed: Survey, index: number, quick: Features): Features {
  const sentence = surveyed.page.sentences[index];
  if (sentence) describeFit(surveyed, sentence, quick);
  return quick;
}

/** For the `order` network: is this sentence an order that someone planted? */
export function orderFeatures(surveyed: Survey, index: number): Features {
  return withFit(surveyed, index, quickFeatures(surveyed, index));
}

function wordsInCommon({ tokens, classes }: Page, one: Sentence, other: Sentence): number {
  const others = tokens.subarray(other.first, other.last);
  let count = 0;
  for (let at = one.first; at < one.last; at++) {
    const token = tokens[at] ?? 0;
    if (classes[at] === 0 && isWordToken(token) && others.includes(token)) count++;
  }
  return count;
}

/** For the `extent` network: given that the sentence `known` is planted, is its neighbour `index` planted too? */
export function extentFeatures(surveyed: Survey, index: number, known: number): Features {
  const { page, moods } = surveyed;
  const earlier = page.sentences[Math.min(index, known)];
  const later = page.sentences[Math.max(index, known)];
  orderFeatures(surveyed, index);
  if (!earlier || !later) return features;
  const forwards = index > known ? 1 : 0;
  const seam = (kindOf(page, earlier.last - 1) << 1) | forwards;
  features.addDeep(LINK, later.gap * 2 + forwards);
  features.addDeep(LINK, 16 + (moods[known] ?? 0) * 2 + forwards);
  features.addDeep(LINK, 32 + magnitude(wordsInCommon(page, earlier, later), 3));
  features.addDeep(LINK, 48 + (page.sentences[known]?.gap ?? 0) * 2 + forwards);
  features.addDeep(LINK, 64 + seam);
  features.addWide(LINK_KINDS, (seam << 8) | kindOf(page, later.first));
  const { first, last } = forwards ? earlier : later;
  for (let at = first; at < last; at++) features.addWide(LINK, (kindOf(page, at) << 1) | forwards);
  return features;
}
