// Sends the pure state machine random events, with a simulated server whose replies come late and out of order.
// A value that belongs to a file is written with the file's mark, and each reply says which settings it answers.

function frozen(value) {
  if (value && typeof value === "object" && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** `modules` holds the exports of machine.mjs, places.mjs and readings.mjs. Gives counts of what happened. */
export function walk(modules, config, seed, length) {
  const { initial, next, leadOf, linkTo, readLink, failureOf, usesFile, publicPart } = modules;
  let random = seed * 7919 + 1;
  const chance = () => (random = (random * 48271) % 2147483647) / 2147483647;
  const oneOf = (choices) => choices[Math.floor(chance() * choices.length)];
  const names = Object.keys(config.feeds);
  const belongsToData = (name) => config.settings[name].clearedBy.includes("sample");
  const special = ["v", "view", "sample", "pinned", "step", "lesson", "stop", "export"];
  const ordinary = Object.keys(config.settings).filter((name) => !special.includes(name));
  const [log, links, letters, counts, held] = [[], [""], [], {}, new Set()];
  let [state, time, ids, lastTicket] = [frozen(initial(config)), 0, 0, 0];

  const insist = (isTrue, what) => {
    if (!isTrue) throw new Error(`Seed ${seed}: ${what}, after ${JSON.stringify(log.slice(-8))}`);
  };
  const subjectOf = (name, { query, file }) =>
    JSON.stringify([config.feeds[name].fields.map((each) => query[each]), file?.id]);

  function answer(name, place) {
    const { query, file } = place;
    const read = Object.fromEntries(config.feeds[name].fields.map((each) => [each, query[each]]));
    const field = Object.keys(query).find((each) => query[each] === "unreadable");
    const failed = (more) => ({ state: "failed", message: "No.", ...more });
    if (field) return failed({ field });
    if (usesFile(read) && !held.has(file?.id)) return failed({ field: "upload" });
    if (Object.values(read).includes("impossible") || (read.sample === "upload" && file.mark === "bad"))
      return failed();
    const subject = subjectOf(name, place);
    const frames = { identity: subject, values: [0, 1, 2, 5], start: 3 };
    return { state: "done", subject, facts: {}, numbers: {}, frames };
  }

  function checkOwner({ query, file }) {
    const pinned = Object.fromEntries(new URLSearchParams(query.pinned ?? ""));
    for (const each of [query, pinned].filter(({ sample }) => sample === "upload"))
      for (const text of Object.values(each))
        insist(!text.startsWith("of ") || text.startsWith(`of ${file?.mark} `), `${text} is applied to ${file?.mark}`);
  }

  function send(event) {
    log.push({ ...event, reply: event.reply?.state });
    counts[event.type] = (counts[event.type] ?? 0) + 1;
    state = frozen(next(state, frozen(event)));
    const { shown, wanted, feeds } = state;
    if (shown) {
      const lead = leadOf(config, shown);
      insist(feeds[lead].drawn.reply.subject === subjectOf(lead, shown), "the picture answers other settings");
      checkOwner(shown);
    }
    checkOwner(wanted);
    const asks = names.map((feed) => ({ feed, ...feeds[feed].ask })).filter(({ ticket }) => ticket > lastTicket);
    for (const { feed, ticket, place } of asks) letters.push({ feed, ticket, reply: answer(feed, place) });
    lastTicket = state.tickets;
    if (shown === wanted && links.at(-1) !== linkTo(config, shown)) links.push(linkTo(config, shown));
  }

  const deliver = () => send({ type: "replied", ...letters.splice(Math.floor(chance() * letters.length), 1)[0] });
  const change = (changes, feed) => send({ type: "changed", changes, feed, time: (time += 1000 * chance()) });
  const tagged = ({ query, file }) => `of ${query.sample === "upload" ? file?.mark : query.sample} ${oneOf([1, 2])}`;
  const aboutALetter = (type, more) => letters.length && send({ ...oneOf(letters), type, ...more });
  const arrive = () => send({ type: "arrived", search: oneOf(links.slice(-6)) });

  const moves = [
    ...Array(7).fill(() => letters.length && deliver()),
    () => change({ [oneOf(ordinary)]: oneOf(["1", "2", null]) }),
    () => change({ [oneOf(ordinary)]: oneOf(["unreadable", "impossible"]) }),
    () => {
      const place = state.feeds.explore.drawn?.place;
      if (place) change({ names: tagged(place) }, "explore");
    },
    () => change({ step: "4", contours: oneOf(["0", "1"]) }),
    () => change({ sample: oneOf(["iris", "upload", "upload"]) }),
    () => change({ view: oneOf([null, ...Object.keys(config.leads)]) }),
    ...Array(3).fill(() => {
      // A choice among what a feed has drawn, which may by now be out of date.
      const feed = oneOf(["explore", "data"]);
      const place = state.feeds[feed].drawn?.place;
      if (!place) return;
      const pinned = String(new URLSearchParams({ sample: place.query.sample ?? "", columns: tagged(place) }));
      change(chance() < 0.2 ? { pinned } : { [oneOf(ordinary.filter(belongsToData))]: tagged(place) }, feed);
    }),
    () => {
      const mark = oneOf(["a", "b", "project", "bad"]);
      const brought = mark === "project" && { isProject: true, opensWith: { columns: "of project 1" } };
      const file = { id: `id ${++ids}`, mark, ...brought };
      held.add(file.id);
      send({ type: "uploaded", file });
    },
    () => send({ type: "cancelled", feed: oneOf([leadOf(config, state.wanted), oneOf(names)]) }),
    () => send({ type: "retried", feed: oneOf(names) }),
    () => send({ type: "saw", visible: names.filter(() => chance() < 0.3), deferred: [] }),
    () => send({ type: "stepped", identity: oneOf(Object.values(state.feeds)).drawn?.reply.subject ?? "", step: "2" }),
    () => send({ type: "visited", search: `lesson=${oneOf(Object.keys(config.lessons))}` }),
    () => send({ type: "demanded", feed: "export", more: { export: "csv" } }),
    () => aboutALetter(oneOf(["waited", "unanswered"])),
    () => aboutALetter("replied", { reply: { state: "working", fraction: 0.5 } }),
    () => {
      const { event } = oneOf(state.message?.offers ?? []) ?? {};
      if (event) send(event);
    },
    arrive,
    () => chance() < 0.15 && held.clear(),
    () => {
      if (chance() > 0.2) return;
      const kept = JSON.parse(JSON.stringify({ file: state.file, files: state.files, privates: state.privates }));
      [state, letters.length, lastTicket] = [initial(config), 0, 0];
      send({ type: "arrived", search: `${links.at(-1)}${oneOf(["", "&k=impossible", "&x=unreadable"])}`, kept });
    },
    function comeToRest() {
      for (let left = 500; letters.length; left--) {
        insist(left, "the page never comes to rest");
        deliver();
      }
      const { shown, wanted, feeds, visible } = state;
      insist(!names.some((name) => feeds[name].ask || feeds[name].queue.length), "a question is left open");
      insist(shown === wanted, "the controls are ahead of the picture");
      for (const name of visible.filter((each) => !config.feeds[each].leads && !config.feeds[each].onDemand))
        insist(
          failureOf(state, name) || feeds[name].drawn.reply.subject === subjectOf(name, shown),
          `${name} is stale`,
        );
      insist(shown.query.step !== "4", "the link names a step that the timeline lacks");
      const { query, mark } = readLink(config, linkTo(config, shown));
      const meaning = (each) => JSON.stringify(Object.entries({ v: "1", view: "explore", ...each }).sort());
      insist(meaning(query) === meaning(publicPart(config, shown.query)), "the link means other settings");
      insist(!("names" in query), "the link holds names");
      insist(mark === (usesFile(query) ? shown.file?.mark : undefined), "the link means another file");
      counts.rests = (counts.rests ?? 0) + 1;
      counts.restsOnAFile = (counts.restsOnAFile ?? 0) + (query.sample === "upload");
    },
  ];

  arrive();
  for (let move = 0; move < length; move++) oneOf(moves)();
  return counts;
}
