/** Tarjan's strongly connected components, with no recursion: a chain of references can be long. */

/** The groups of nodes that reach one another, each after every group that it reaches. */
export const componentsOf = <Node>(
  nodes: Iterable<Node>,
  successorsOf: (node: Node) => ReadonlyArray<Node>,
): Array<Array<Node>> => {
  const components: Array<Array<Node>> = []
  const unassigned: Array<Node> = []
  /** A node's place in `unassigned`; Infinity once it is in a component. */
  const places = new Map<Node, number>()
  const trail: Array<{ place: number; lowest: number; successors: Iterator<Node> }> = []

  const enter = (node: Node): void => {
    const place = unassigned.push(node) - 1
    places.set(node, place)
    trail.push({ place, lowest: place, successors: successorsOf(node).values() })
  }

  for (const start of nodes) {
    if (!places.has(start)) enter(start)
    while (trail.length > 0) {
      const current = trail.at(-1)!
      const next = current.successors.next()
      if (next.done !== true) {
        const place = places.get(next.value)
        if (place === undefined) enter(next.value)
        else current.lowest = Math.min(current.lowest, place)
        continue
      }
      trail.pop()
      if (current.lowest < current.place) {
        const parent = trail.at(-1)!
        parent.lowest = Math.min(parent.lowest, current.lowest)
        continue
      }
      const component = unassigned.splice(current.place)
      for (const node of component) places.set(node, Infinity)
      components.push(component)
    }
  }
  return components
}
