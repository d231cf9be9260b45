-- What a sequence in the place remembers of the version that it started from: {id, store, digest, name, clip,
-- baked}. `name` is the instance's, and `clip` is the stored clip's, which differs if a sibling had taken it. `baked`
-- is whether that version's key layers are in the sequence's keys.
local Url = require(script.Parent.url)

local Link = {}

-- Gives nil for what no clip can be saved over: a temporary ID or a composed asset. `warnings` are those of the
-- download, if the sequence came by one.
function Link.to(info, name, clip, warnings)
  if info.name == "" or info.type ~= "ASSET_TYPE_CLIP" then return nil end
  local baked = table.concat(warnings or {}):find("baked the key layers", 1, true) ~= nil
  return {id = info.id, store = info.store, digest = info.digest, name = name, clip = clip, baked = baked}
end

function Link.write(link)
  return link and table.concat({link.id, link.store, link.digest, Url.encode(link.name), Url.encode(link.clip),
    link.baked and "baked" or "whole"}, " ")
end

-- Gives nil unless `text` was written for a sequence called `name`, so a renamed copy never replaces its original.
function Link.read(text, name)
  if type(text) ~= "string" then return nil end
  local id, store, digest, owner, clip, form = text:match("^(keyreel://%d+@%d+) (%x+) (%x+) (%S*) (%S*) (%a+)$")
  if not id or Url.decode(owner) ~= name then return nil end
  return {id = id, store = store, digest = digest, name = name, clip = Url.decode(clip), baked = form == "baked"}
end

-- The attribute of a sequence's parent that has a copy of its link. Such names are short, and have few characters.
function Link.attribute_for(name)
  local hash = 0
  for at = 1, #name do hash = (hash * 257 + name:byte(at)) % 2147483647 end
  return string.format("Keyreel_%08x", hash)
end

return Link
