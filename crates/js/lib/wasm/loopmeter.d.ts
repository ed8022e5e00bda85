// What wasm-bindgen generates from src/lib.rs.

export class Binding {
  constructor(store?: object);
  copy(): Binding;
  call(method: string, argument: unknown): string | undefined;
  free(): void;
}
export function analyze(trace: Uint8Array, settings: string): string;
export function initSync(options: { module: Uint8Array }): void;
export default function init(): Promise<void>;
