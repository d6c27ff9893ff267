import { expect, test } from "bun:test";
import { editNotebook } from "../../src/workspace/files/notebook-edit.ts";
import { forAll } from "../support/random.ts";
import { NOTEBOOK } from "./samples.ts";
import { Workbench } from "./workbench.ts";

test.each(["\n", "\r\n"])("replacing a cell clears its outputs and touches no other byte (%j)", async (ending) => {
  await using bench = await Workbench.open({ files: { "a.ipynb": NOTEBOOK.replaceAll("\n", ending) } });
  await bench.call("Read", { file_path: "a.ipynb" });
  await bench.call("NotebookEdit", { notebook_path: "a.ipynb", cell_id: "calc", new_source: "a\nb" });
  const expected = NOTEBOOK.replace('count": 3', 'count": null')
    .replace(/"outputs": \[.*?\n {3}\]/s, '"outputs": []')
    .replace('"print(1 + 1)"', '"a\\n",\n    "b"');
  expect(bench.read("a.ipynb")).toBe(expected.replaceAll("\n", ending));
});

test("inserting a cell and deleting it gives the file back", () => {
  for (const cell_id of [undefined, "intro", "calc"]) {
    const { text, id } = editNotebook(NOTEBOOK, { edit_mode: "insert", cell_id, new_source: "x" });
    expect(editNotebook(text, { edit_mode: "delete", cell_id: id }).text).toBe(NOTEBOOK);
  }
});

test("a cell that becomes Markdown loses what only code has", () => {
  const { text } = editNotebook(NOTEBOOK, { cell_id: "calc", cell_type: "markdown", new_source: "x" });
  expect(JSON.parse(text).cells[1]).toEqual({ cell_type: "markdown", id: "calc", metadata: {}, source: ["x"] });
});

test("an unknown cell is answered with the ids", () => {
  const attempt = () => editNotebook(NOTEBOOK, { cell_id: "cell-2", new_source: "" });
  expect(attempt).toThrow(
    expect.objectContaining({ problem: expect.objectContaining({ fix: "Use one of: intro, calc." }) }),
  );
});

test("any run of edits gives the cells that a plain list would, in any layout", () =>
  forAll(100, (random) => {
    let text = JSON.stringify({ cells: [], nbformat: 4, nbformat_minor: 2 }, null, random.pick([0, 1, 2, "\t"]));
    const sources: string[] = [];
    for (let step = 0; step < 10; step++) {
      const edit_mode = sources.length > 0 ? random.pick(["insert", "replace", "delete"] as const) : "insert";
      const index = random.int(edit_mode === "insert" ? -1 : 0, sources.length - 1);
      const new_source = random.text(10);
      text = editNotebook(text, { edit_mode, new_source, cell_id: index < 0 ? undefined : `cell-${index}` }).text;
      if (edit_mode === "insert") sources.splice(index + 1, 0, new_source);
      else sources.splice(index, 1, ...(edit_mode === "replace" ? [new_source] : []));
      expect(JSON.parse(text).cells.map((cell: { source: string[] }) => cell.source.join(""))).toEqual(sources);
    }
  }));
