// Lists, filters and searches the replies. Whatever an author or a model wrote goes in as text only.
"use strict";
const AT_A_TIME = 50;
const MOST_OPTIONS = 500;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.dir = "auto";
  made.append(...children);
  return made;
}

function noRoom() {
  return element("p", "quiet", "The page has no room for this text. `promptls expand` gives it.");
}

/** The page holds each image once. */
function picture(number) {
  return document.getElementById("pictures").content.children[number].cloneNode(true);
}

function setUp(section) {
  const data = JSON.parse(section.querySelector("script").textContent);
  const parts = [".filters", ".chosen", ".replies", ".count", ".more"];
  const [form, chosen, list, count, more] = parts.map((each) => section.querySelector(each));
  const rankOf = new Map(data.ranked.map((wording, index) => [wording, index + 1]));
  const labels = {
    wording: (index) => `${rankOf.get(+index)}. ${data.wordings[index].map((row) => data.rows[row]).join(" · ") || "The prompt"}`,
    row: (name) => data.rows[name],
    case: (index) => data.cases[index][0],
    check: (index) => `Fails ${data.checks[index]}`,
    set: (name) => data.sets[name][0],
  };
  const values = {
    wording: data.ranked,
    row: Object.keys(data.rows),
    case: [...data.cases.keys()],
    check: [...data.checks.keys()],
    set: Object.keys(data.sets),
  };
  const imagesOf = new Map(Object.entries(data.images).map(([index, numbers]) => [data.replies[index], numbers]));
  const requestOf = new Map(data.replies.map((reply, index) => [reply, data.requests[data.requestOfReply[index]]]));
  let matching = [];

  /** The page holds each line once. */
  function textOf(lines) {
    return element("div", "text", lines.map((each) => data.lines[each]).join("\n"));
  }

  function wordingLink(wording) {
    const link = element("button", "link", labels.wording(wording));
    Object.assign(link.dataset, { filter: "wording", value: wording });
    return element("div", "about", link);
  }

  function sentMessages(reply) {
    const messages = requestOf.get(reply)?.flatMap(([role, lines]) => [element("div", "role", role), textOf(lines)]);
    return element("details", "sent", element("summary", "quiet", "What was sent"), ...(messages ?? [noRoom()]));
  }

  function showWording(wording) {
    chosen.hidden = !wording;
    if (wording) {
      const heading = element("h3", "", `Wording ${rankOf.get(+wording)}, with the id `, element("code", "command", data.ids[wording]));
      chosen.replaceChildren(heading, data.texts[wording] ? textOf(data.texts[wording]) : noRoom());
    }
  }

  function offer(name, value) {
    form.elements[name].add(new Option(labels[name](value).slice(0, 100), value));
  }

  function article(reply) {
    const [wording, caseIndex, outcome, facts, , before, value, after] = reply;
    const text = value === undefined ? [before] : [before, element("mark", "", value), after];
    return element(
      "article",
      "",
      element("header", "", element("b", `badge ${outcome === "passed" ? "passed" : "failed"}`, outcome), " ", element("bdi", "", facts)),
      ...(data.ranked.length > 1 ? [wordingLink(wording)] : []),
      ...(labels.case(caseIndex) ? [element("div", "about quiet", labels.case(caseIndex))] : []),
      sentMessages(reply),
      ...(imagesOf.has(reply) ? [element("div", "pictures", ...imagesOf.get(reply).map(picture))] : []),
      element("div", "text reply", ...text),
    );
  }

  function showMore() {
    list.append(...matching.slice(list.children.length, list.children.length + AT_A_TIME).map(article));
    more.hidden = list.children.length >= matching.length;
  }

  function filter() {
    const wanted = Object.fromEntries(new FormData(form));
    const words = wanted.search.toLowerCase();
    const among = wanted.set ? data.sets[wanted.set][1].map((index) => data.replies[index]) : data.replies;
    matching = among.filter(([wording, caseIndex, outcome, facts, failed, ...text]) =>
      (!wanted.wording || wording === +wanted.wording) &&
      (!wanted.case || caseIndex === +wanted.case) &&
      (!wanted.row || data.wordings[wording].includes(wanted.row) || data.cases[caseIndex][1].includes(wanted.row)) &&
      (!wanted.outcome || outcome === wanted.outcome || (wanted.outcome === "failed" && outcome !== "passed")) &&
      (!wanted.check || failed.includes(+wanted.check)) &&
      (!words || [text.join(""), facts, labels.case(caseIndex), data.ids[wording]].some((each) => each.toLowerCase().includes(words))),
    );
    count.textContent = `${matching.length.toLocaleString("en")} of ${data.replies.length.toLocaleString("en")} replies`;
    showWording(wanted.wording);
    list.replaceChildren();
    showMore();
  }

  function leadTo(wanted) {
    for (const field of form.querySelectorAll("select, input")) {
      const value = wanted[field.name] ?? "";
      if (value && ![...field.options].some((option) => option.value === value)) {
        offer(field.name, value);
      }
      field.value = value;
    }
    filter();
    section.querySelector(".replies-heading").scrollIntoView();
  }

  /** The wording of a row of the grid, and the case of a cell. */
  function placeOf(cell) {
    const cases = cell.closest("table").dataset.cases.split(",");
    return { wording: cell.parentElement.dataset.wording, case: cases[cell.cellIndex - 1] };
  }

  for (const [name, all] of Object.entries(values)) {
    all.slice(0, MOST_OPTIONS).forEach((value) => offer(name, value));
    form.elements[name].hidden = all.length < (name === "check" ? 1 : 2);
  }
  form.addEventListener("input", filter);
  form.addEventListener("reset", () => setTimeout(filter));
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  section.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-filter]");
    if (button) {
      leadTo({ wording: button.dataset.wording, [button.dataset.filter]: button.dataset.value });
    } else if (target.matches(".grid td, .grid th")) {
      leadTo(placeOf(target));
    }
  });
  section.addEventListener("mouseover", ({ target }) => {
    if (target.matches(".grid td")) {
      const place = placeOf(target);
      target.title = `${labels.wording(place.wording)}\n${labels.case(place.case)}`;
    }
  });
  filter();
}

// VS Code's panel tells when the prompt changes, or changes back.
window.addEventListener("message", ({ data }) => {
  if (typeof data?.isOutgrown === "boolean") {
    document.documentElement.toggleAttribute("data-outgrown", data.isOutgrown);
  }
});
document.querySelectorAll(".report").forEach(setUp);
