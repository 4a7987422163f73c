// Runs ctx's hooks in OpenCode, which has plugins instead. Where ctx is not installed it does nothing.

import { execFile } from "node:child_process"

const TIMEOUT_MS = 30000
const HOOK_AFTER_TOOL = new Map([
  ["read", "read"],
  ["bash", "read"],
  ["edit", "post-edit"],
  ["multiedit", "post-edit"],
  ["write", "post-edit"],
  ["patch", "post-edit"],
  ["apply_patch", "post-edit"],
])

function textOf(output) {
  try {
    const reply = JSON.parse(output)
    return reply.reason ?? reply.hookSpecificOutput.additionalContext
  } catch {
    return ""
  }
}

export const Ctx = async ({ client, directory }) => {
  const briefings = new Map()
  const compacted = new Set()
  const lastPrompts = new Map()

  function runHook(name, payload) {
    return new Promise((resolve) => {
      const options = { timeout: TIMEOUT_MS, windowsHide: true }
      const child = execFile("ctx", ["hook", name], options, (_error, output) => resolve(textOf(output)))
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ cwd: directory, ...payload }))
    }).catch(() => "")
  }

  async function parentOf(sessionID) {
    const session = await client.session.get({ path: { id: sessionID } })
    return session.data?.parentID
  }

  async function newBriefing(sessionID) {
    let hook = "session-start"
    const payload = { sessionID }
    const parentAgentId = await parentOf(sessionID)
    if (parentAgentId) {
      hook = "subagent-start"
      Object.assign(payload, { agentId: sessionID, parentAgentId })
    }
    if (compacted.delete(sessionID)) payload.source = "compact"
    const briefing = await runHook(hook, payload)
    // ctx does not repeat itself to a session that was briefed a moment ago, but OpenCode keeps no system prompt.
    return briefing || runHook(hook, {})
  }

  function briefingOf(sessionID) {
    if (!briefings.has(sessionID)) briefings.set(sessionID, newBriefing(sessionID))
    return briefings.get(sessionID)
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return
      const briefing = await briefingOf(sessionID)
      if (briefing) system.push(briefing)
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      lastPrompts.set(sessionID, message)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (typed.length === 0) return
      await briefingOf(sessionID) // It comes first, so that no entry is given twice.
      const prompt = typed.map((part) => part.text).join("\n")
      const text = await runHook("prompt", { sessionID, prompt })
      const last = typed.at(-1)
      if (text) parts.push({ ...last, id: `${last.id}ctx`, text, synthetic: true })
    },

    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      if (!HOOK_AFTER_TOOL.has(tool)) return
      const text = await runHook(HOOK_AFTER_TOOL.get(tool), { sessionID, tool, args })
      if (text) result.output += `\n\n${text}`
    },

    // OpenCode tells a plugin of a stop only afterwards. A message that is added as the model ends a text gets a turn.
    "experimental.text.complete": async ({ sessionID }) => {
      if (await parentOf(sessionID)) return
      const text = await runHook("stop", { sessionID })
      if (!text) return
      const { agent, model } = lastPrompts.get(sessionID) ?? {}
      const parts = [{ type: "text", text, synthetic: true }]
      await client.session.prompt({ path: { id: sessionID }, body: { agent, model, parts, noReply: true } })
    },

    event: async ({ event }) => {
      if (event.type !== "session.compacted") return
      briefings.delete(event.properties.sessionID)
      compacted.add(event.properties.sessionID)
    },
  }
}
