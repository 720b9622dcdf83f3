import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.MCPMETER_TEST_SEED ?? 20_260_728) });
