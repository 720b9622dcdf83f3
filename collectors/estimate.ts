import { countKeptBytes, type Frame, peekFrame } from '../protocol/frame.ts';
import type { ResultMeasure } from './result.ts';

/** Kubernetes YAML, JSON and logs inside a JSON string come to about this in o200k_base. */
const bytesPerToken = 3.2;

const sampleCount = 16;
const sampleBytes = 96;
const minSampledBytes = 16 * 1024;

/** Long words and runs of one character are text; encoded bytes mix both cases with no space or punctuation. */
const base64 = /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d+/]+$/;

export function estimateTokens(bytes: number): number {
  return Math.ceil(bytes / bytesPerToken);
}

/** For an answer that cannot be counted. Samples tell about how much of it is base64, which is never tokens. */
export function estimateResult(frame: Frame): ResultMeasure {
  const mediaBytes = frame.bytes < minSampledBytes ? 0 : Math.round(frame.bytes * findMediaShare(frame));

  return {
    result_tokens: estimateTokens(frame.bytes - mediaBytes),
    structured_tokens: null,
    duplicated: null,
    media_count: null,
    media_bytes: mediaBytes === 0 ? null : mediaBytes,
    approximate: true,
  };
}

function findMediaShare(frame: Frame): number {
  const step = Math.floor(countKeptBytes(frame) / sampleCount);
  let mediaSamples = 0;

  for (let index = 0; index < sampleCount; index += 1) {
    const sample = peekFrame(frame, index * step + Math.floor(step / 2), sampleBytes);

    mediaSamples += base64.test(sample) ? 1 : 0;
  }

  return mediaSamples / sampleCount;
}
