// Waits for conditions, so that a slow machine only makes the tests slower.
import { setTimeout as pause } from "node:timers/promises";

export const PATIENCE_MS = 60_000;

/** Runs `attempt` until it stops throwing. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await pause(100);
    }
  }
}
