/** The package has no types of its own. */
declare module 'jstat' {
  const jStat: {
    median(values: number[]): number;
    normal: { inv(probability: number, mean: number, deviation: number): number };
    studentt: { inv(probability: number, degreesOfFreedom: number): number };
    ibeta(x: number, a: number, b: number): number;
  };

  export default jStat;
}
