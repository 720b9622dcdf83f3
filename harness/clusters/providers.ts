import * as z from 'zod';
import type { ClusterProvider } from './cluster.ts';
import { type Confirm, existingContextSchema, openExistingContext } from './existing/provider.ts';
import { kindProvider } from './kind/provider.ts';
import { localProvider } from './local/provider.ts';

/** The providers that make a cluster of their own. */
export const providers = { local: localProvider, kind: kindProvider };

export type ProviderName = keyof typeof providers;

export const providerNames = Object.keys(providers) as ProviderName[];

export const clusterChoiceSchema = z.union([z.enum(providerNames), existingContextSchema], {
  error: `expected ${providerNames.join(', ')} or {context: NAME}`,
});

export type ClusterChoice = z.infer<typeof clusterChoiceSchema>;

/** `confirm` is asked once, before an existing context is touched. */
export async function openProvider(choice: ClusterChoice, { confirm }: { confirm: Confirm }): Promise<ClusterProvider> {
  return typeof choice === 'string' ? providers[choice] : openExistingContext(choice, confirm);
}
