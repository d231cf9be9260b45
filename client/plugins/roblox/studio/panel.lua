-- The widget's boxes, buttons and labels.
local Panel = {}
Panel.__index = Panel

local ROW_PIXELS = 26
local GAP_PIXELS = 6
local LABEL_PIXELS = 64
-- A label's text is limited, and a long report must not be refused for that.
local MOST_TEXT_BYTES = 16000

-- A row is a box with its hint, or buttons with their commands.
local ROWS = {
  {box = "Server", hint = "https://anim.example:7534"},
  {box = "Token", hint = "Only if the server has users"},
  {{"Connect", "connect"}, {"Forget token", "forget"}},
  {box = "Folder", hint = "For new clips, such as hero/moves"},
  {box = "Message", hint = "What changed"},
  {{"Save selected", "save"}},
  {box = "ID", hint = "keyreel://42, hero/walk@3 or a live ID"},
  {{"Insert", "insert"}, {"Preview", "preview"}, {"Stop", "stop"}},
}

local function make(class, parent, properties)
  local instance = Instance.new(class)
  if instance:IsA("GuiObject") then
    instance.LayoutOrder = #parent:GetChildren()
    instance.AutoLocalize = false
  end
  for name, value in pairs(properties) do instance[name] = value end
  instance.Parent = parent
  return instance
end

local function make_text(class, parent, properties)
  local instance = make(class, parent, properties)
  -- Names and messages are other people's text, and never markup.
  instance.RichText = false
  instance.Font = Enum.Font.SourceSans
  instance.TextSize = 16
  if class ~= "TextButton" then instance.TextXAlignment = Enum.TextXAlignment.Left end
  return instance
end

local function make_row(page)
  return make("Frame", page, {Size = UDim2.new(1, 0, 0, ROW_PIXELS), BackgroundTransparency = 1})
end

local function make_button(row, text, index, count, pressed)
  local button = make_text("TextButton", row, {Name = text, Text = text,
    Position = UDim2.new((index - 1) / count, 0, 0, 0), Size = UDim2.new(1 / count, -2, 1, 0)})
  button.Activated:Connect(pressed)
  return button
end

local function make_label(page, name)
  return make_text("TextLabel", page, {Name = name, Text = "", TextWrapped = true, BackgroundTransparency = 1,
    Size = UDim2.new(1, 0, 0, 0), AutomaticSize = Enum.AutomaticSize.Y})
end

-- `pressed` gets the command of each button that is pressed.
function Panel.new(widget, pressed)
  local gap = UDim.new(0, GAP_PIXELS)
  local page = make("ScrollingFrame", widget, {Size = UDim2.new(1, 0, 1, 0), CanvasSize = UDim2.new(0, 0, 0, 0),
    AutomaticCanvasSize = Enum.AutomaticSize.Y, ScrollBarThickness = GAP_PIXELS, BorderSizePixel = 0})
  make("UIListLayout", page, {Padding = gap, SortOrder = Enum.SortOrder.LayoutOrder})
  make("UIPadding", page, {PaddingTop = gap, PaddingBottom = gap, PaddingLeft = gap, PaddingRight = gap})
  local self = setmetatable({page = page, texts = {}, waits = {}}, Panel)
  for _, content in ipairs(ROWS) do
    local row = make_row(page)
    if content.box then
      make_text("TextLabel", row, {Text = content.box, Size = UDim2.new(0, LABEL_PIXELS, 1, 0),
        BackgroundTransparency = 1})
      self.texts[content.box] = make_text("TextBox", row, {Name = content.box, Text = "",
        PlaceholderText = content.hint, ClearTextOnFocus = false, ClipsDescendants = true,
        Position = UDim2.new(0, LABEL_PIXELS, 0, 0), Size = UDim2.new(1, -LABEL_PIXELS - 2, 1, 0)})
    end
    for index, button in ipairs(content) do
      local made = make_button(row, button[1], index, #content, function() pressed(button[2]) end)
      if button[2] ~= "stop" then table.insert(self.waits, made) end
    end
  end
  self.texts.Status = make_label(page, "Status")
  self.choices = make_row(page)
  self.choices.Visible = false
  self.texts.Playing = make_label(page, "Playing")
  self.theme_watch = settings().Studio.ThemeChanged:Connect(function() self:paint() end)
  self:paint()
  return self
end

function Panel:paint()
  local theme, colors = settings().Studio.Theme, Enum.StudioStyleGuideColor
  self.page.BackgroundColor3 = theme:GetColor(colors.MainBackground)
  for _, item in ipairs(self.page:GetDescendants()) do
    local is_box = item:IsA("TextBox")
    if is_box or item:IsA("TextButton") or item:IsA("TextLabel") then
      item.TextColor3 = theme:GetColor(colors.MainText)
      item.BackgroundColor3 = theme:GetColor(is_box and colors.InputFieldBackground or colors.Button)
      item.BorderColor3 = theme:GetColor(colors.Border)
    end
    if is_box then item.PlaceholderColor3 = theme:GetColor(colors.DimmedText) end
  end
end

function Panel:get(box)
  return self.texts[box].Text
end

function Panel:set(box, text)
  self.texts[box].Text = text
end

function Panel:say(label, text)
  -- The cut must not leave half of a character.
  self:set(label, #text > MOST_TEXT_BYTES and text:sub(1, MOST_TEXT_BYTES):gsub("[\128-\255]+$", "") .. "..." or text)
end

function Panel:set_busy(busy)
  for _, button in ipairs(self.waits) do
    button.AutoButtonColor = not busy
    button.TextTransparency = busy and 0.6 or 0
  end
end

-- Yields until the user presses one of `choices`, which it gives, or Cancel.
function Panel:ask(question, choices)
  local before = self:get("Status")
  local answered = Instance.new("BindableEvent")
  for index = 1, #choices + 1 do
    make_button(self.choices, choices[index] or "Cancel", index, #choices + 1, function() answered:Fire(index) end)
  end
  self:paint()
  self:say("Status", question)
  self.choices.Visible = true
  local index = answered.Event:Wait()
  self.choices.Visible = false
  self.choices:ClearAllChildren()
  self:say("Status", before)
  return choices[index]
end

function Panel:close()
  self.theme_watch:Disconnect()
end

return Panel
