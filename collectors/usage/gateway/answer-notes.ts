import { asObject, type JsonObject, tryParseJson } from '../../../input/json-value.ts';
import type { TokenUsage } from '../../../ledger/model-calls.ts';
import { asName } from '../reported-values.ts';
import type { ModelApi } from './model-api.ts';

/** What is kept of an answer as it passes: ids and counts, never its content. */
export class AnswerNotes {
  id: string | null = null;
  model: string | null = null;
  isFinal = false;
  isError = false;

  readonly #api: ModelApi;
  #usage: JsonObject = {};

  constructor(api: ModelApi) {
    this.#api = api;
  }

  get usage(): TokenUsage {
    return this.#api.readUsage(this.#usage);
  }

  /** Takes a whole body, or the data of one event. */
  read(data: Buffer): void {
    const news = this.#api.readAnswer(asObject(tryParseJson(data.toString())));
    const counts = Object.entries(asObject(news.usage)).filter(([, value]) => value !== null);

    this.id ??= asName(news.id);
    this.model ??= asName(news.model);
    this.isFinal ||= news.isFinal === true;
    this.isError ||= news.isError === true;
    this.#usage = { ...this.#usage, ...Object.fromEntries(counts) };
  }
}
