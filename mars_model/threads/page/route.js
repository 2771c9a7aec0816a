// A view's address, such as #threads?q=wifi&page=2 or #thread/12. It holds all that the view needs.

export const FILTERS = ["q", "channel", "person", "answers", "from", "until"];
const DAY = /^\d{4}-(0[1-9]|1[0-2])-\d\d$/;

export function currentRoute() {
  const [, view, number, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)/);
  const route = { ...Object.fromEntries(new URLSearchParams(query)), view: view || "overview", number };
  for (const name of ["from", "until"]) {
    if (!DAY.test(route[name])) delete route[name];
  }
  return route;
}

export function addressOf({ view, number = "", ...rest }) {
  const given = Object.entries(rest).filter(([, value]) => value || value === 0);
  const query = new URLSearchParams(given).toString();
  return `#${view}${number === "" ? "" : `/${number}`}${query && `?${query}`}`;
}

export function filtersOf(route) {
  return Object.fromEntries(FILTERS.filter((name) => route[name]).map((name) => [name, route[name]]));
}

/** Of another view, with the filters that are set now. */
export function filteredAddress(view, more = {}) {
  return addressOf({ view, ...filtersOf(currentRoute()), ...more });
}

/** Of the view that is shown, with some changes. */
export function changedAddress(changes) {
  return addressOf({ ...currentRoute(), page: null, at: null, ...changes });
}
