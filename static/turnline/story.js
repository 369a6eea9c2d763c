// Walks a share's reader through its notes.
const story = byId("story");
const chapters = [...(story?.querySelectorAll(".note") ?? [])];
let chapter = 0;

function showChapter(number) {
  chapter = number;
  chapters.forEach((note, position) => (note.hidden = position !== number));
  byId("story-place").textContent = `Note ${number + 1} of ${chapters.length}`;
  for (const button of story.querySelectorAll("[data-turn]")) button.disabled = !chapters[number + Number(button.dataset.turn)];
}

if (story) {
  showChapter(Math.max(0, chapters.findIndex((note) => note.dataset.at === selectedStep())));
  story.addEventListener("click", ({ target }) => {
    if (!target.dataset.turn) return;
    showChapter(chapter + Number(target.dataset.turn));
    if (chapters[chapter].dataset.at) select(chapters[chapter].dataset.at);
  });
}
