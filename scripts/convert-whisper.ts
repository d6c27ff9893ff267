// Makes the tests' model: downloads openai/whisper-tiny and writes it in whisper.cpp's ggml format.
// Usage: bun scripts/convert-whisper.ts OUTPUT
import { renameSync } from "node:fs";

const SOURCE = "https://huggingface.co/openai/whisper-tiny/resolve/main";
const TIMEOUT_MS = 10 * 60_000;
const MAGIC = 0x67676d6c;
const HYPERPARAMETERS = `vocab_size max_source_positions d_model encoder_attention_heads encoder_layers
  max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins`.split(/\s+/);

/** From the names in Transformers to those in OpenAI's own checkpoints, in this order. */
const RENAMES = Object.entries({
  "model.": "",
  "layers.": "blocks.",
  self_attn_layer_norm: "attn_ln",
  encoder_attn_layer_norm: "cross_attn_ln",
  final_layer_norm: "mlp_ln",
  "encoder.layer_norm": "encoder.ln_post",
  "decoder.layer_norm": "decoder.ln",
  self_attn: "attn",
  encoder_attn: "cross_attn",
  q_proj: "query",
  k_proj: "key",
  v_proj: "value",
  out_proj: "out",
  fc1: "mlp.0",
  fc2: "mlp.2",
  "embed_positions.weight": "positional_embedding",
  embed_tokens: "token_embedding",
});

interface Tensor {
  shape: number[];
  data_offsets: [number, number];
}

async function download(name: string): Promise<Response> {
  const response = await fetch(`${SOURCE}/${name}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${SOURCE}/${name} answered ${response.status}`);
  return response;
}

const json = async <Shape>(name: string): Promise<Shape> => (await download(name)).json() as Promise<Shape>;
const ints = (...values: number[]): Int32Array<ArrayBuffer> => Int32Array.from(values);

/** The vocabulary spells each unprintable byte as a letter from U+0100 on. */
function tokenParts(vocabulary: Record<string, number>): Bun.BlobPart[] {
  const unprintable = [...Array(256).keys()].filter((byte) => byte < 33 || (byte > 126 && byte < 161) || byte === 173);
  const tokens = Object.entries(vocabulary).sort((one, other) => one[1] - other[1]);
  const parts = tokens.flatMap(([token]) => {
    const bytes = Uint8Array.from(
      [...token],
      (letter) => unprintable[letter.charCodeAt(0) - 256] ?? letter.charCodeAt(0),
    );
    return [ints(bytes.length), bytes];
  });
  return [ints(tokens.length), ...parts];
}

function tensorParts(safetensors: ArrayBuffer): Bun.BlobPart[] {
  const start = 8 + new DataView(safetensors).getUint32(0, true);
  const header: Record<string, Tensor> = JSON.parse(new TextDecoder().decode(safetensors.slice(8, start)));
  return Object.entries(header).flatMap(([given, { shape, data_offsets }]) => {
    if (!given.startsWith("model.")) return [];
    if (start + data_offsets[1] > safetensors.byteLength) throw new Error("The download of the weights was cut short.");
    const name = RENAMES.reduce((text, [from, to]) => text.replace(from, to), given);
    const values = new Float32Array(safetensors.slice(start + data_offsets[0], start + data_offsets[1]));
    const half = shape.length > 1 && !name.includes("positional");
    const sizes = /conv\d\.bias/.test(name) ? [1, ...shape] : shape.toReversed();
    return [ints(sizes.length, name.length, Number(half), ...sizes), name, half ? new Float16Array(values) : values];
  });
}

const output = process.argv[2];
if (!output) throw new Error("Name the file to write.");
const [config, { mel_filters: filters }, vocabulary, weights] = await Promise.all([
  json<Record<string, number>>("config.json"),
  json<{ mel_filters: number[][] }>("preprocessor_config.json"),
  json<Record<string, number>>("vocab.json"),
  download("model.safetensors").then((response) => response.arrayBuffer()),
]);
const model = new Blob([
  ints(MAGIC, ...HYPERPARAMETERS.map((key) => config[key] ?? 0), 1),
  ints(filters.length, filters[0]?.length ?? 0),
  Float32Array.from(filters.flat()),
  ...tokenParts(vocabulary),
  ...tensorParts(weights),
]);
await Bun.write(`${output}.part`, model);
renameSync(`${output}.part`, output);
