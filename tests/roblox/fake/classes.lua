-- Part of Roblox's engine reference: each class's base, and its members with their defaults.
local METHOD, EVENT, REFERENCE = {}, {}, {}
local COLOR, UDIM, UDIM2 = {kind = "Color3"}, {kind = "UDim"}, {kind = "UDim2"}
local CFRAME = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}

local function enum(name)
  return {kind = "Enum." .. name}
end

local function with_text(class)
  class.Text, class.TextSize, class.TextWrapped, class.TextTransparency = "Label", 8, false, 0
  class.Font, class.TextXAlignment, class.TextColor3 = enum("Font"), enum("TextXAlignment"), COLOR
  -- Studio's default is false. Here the plugin has to say so.
  class.RichText = true
  return class
end

return {
  METHOD = METHOD, EVENT = EVENT, REFERENCE = REFERENCE,

  Instance = {Name = "", Archivable = true, ClearAllChildren = METHOD, Clone = METHOD, Destroy = METHOD,
    FindFirstChild = METHOD, FindFirstChildOfClass = METHOD, FindFirstChildWhichIsA = METHOD, GetAttribute = METHOD,
    GetChildren = METHOD, GetDescendants = METHOD, GetFullName = METHOD, GetPropertyChangedSignal = METHOD,
    IsA = METHOD, SetAttribute = METHOD},
  BindableEvent = {"Instance", Event = EVENT, Fire = METHOD},
  Camera = {"Instance"},
  Decal = {"Instance", LocalTransparencyModifier = 0},
  Folder = {"Instance"},
  Model = {"Instance"},
  ObjectValue = {"Instance", Value = REFERENCE},
  LuaSourceContainer = {"Instance"},
  ModuleScript = {"LuaSourceContainer", Source = ""},
  Script = {"LuaSourceContainer", Source = ""},

  BasePart = {"Instance", LocalTransparencyModifier = 0},
  Part = {"BasePart"},
  JointInstance = {"Instance", Part0 = REFERENCE, Part1 = REFERENCE, C0 = CFRAME, C1 = CFRAME},
  Motor6D = {"JointInstance"},
  Attachment = {"Instance", CFrame = CFRAME},
  Bone = {"Attachment"},
  Constraint = {"Instance"},
  AnimationConstraint = {"Constraint"},
  WeldConstraint = {"Instance"},

  AnimationClip = {"Instance", Loop = true, Priority = 2},
  KeyframeSequence = {"AnimationClip", AuthoredHipHeight = 2},
  Keyframe = {"Instance", Time = 0},
  KeyframeMarker = {"Instance", Value = ""},
  Pose = {"Instance", CFrame = CFRAME, EasingDirection = 0, EasingStyle = 0, Weight = 1},
  Animation = {"Instance", AnimationId = ""},
  AnimationController = {"Instance"},
  Humanoid = {"Instance"},
  Animator = {"Instance", LoadAnimation = METHOD, StepAnimations = METHOD},
  AnimationTrack = {"Instance", IsPlaying = false, Length = 0, Looped = false, TimePosition = 0, Play = METHOD},

  GuiObject = {"Instance", AutoLocalize = true, AutomaticSize = enum("AutomaticSize"), BackgroundColor3 = COLOR,
    BackgroundTransparency = 0, BorderColor3 = COLOR, BorderSizePixel = 1, ClipsDescendants = false, LayoutOrder = 0,
    Position = UDIM2, Size = UDIM2, Visible = true},
  Frame = {"GuiObject"},
  ScrollingFrame = {"GuiObject", AutomaticCanvasSize = enum("AutomaticSize"), CanvasSize = UDIM2,
    ScrollBarThickness = 12},
  TextBox = with_text({"GuiObject", ClearTextOnFocus = true, PlaceholderColor3 = COLOR, PlaceholderText = ""}),
  TextButton = with_text({"GuiObject", Activated = EVENT, AutoButtonColor = true}),
  TextLabel = with_text({"GuiObject"}),
  UIListLayout = {"Instance", Padding = UDIM, SortOrder = enum("SortOrder")},
  UIPadding = {"Instance", PaddingBottom = UDIM, PaddingLeft = UDIM, PaddingRight = UDIM, PaddingTop = UDIM},

  Plugin = {"Instance", CreateDockWidgetPluginGuiAsync = METHOD, CreateToolbar = METHOD, GetSetting = METHOD,
    SetSetting = METHOD, Unloading = EVENT},
  DockWidgetPluginGui = {"Instance", Enabled = false, Title = ""},
  PluginToolbar = {"Instance", CreateButton = METHOD},
  PluginToolbarButton = {"Instance", Click = EVENT, ClickableWhenViewportHidden = false, SetActive = METHOD},
  Studio = {"Instance", Theme = REFERENCE, ThemeChanged = EVENT},
  StudioTheme = {"Instance", GetColor = METHOD},

  DataModel = {"Instance", GetService = METHOD},
  ChangeHistoryService = {"Instance", FinishRecording = METHOD, TryBeginRecording = METHOD},
  HttpService = {"Instance", GenerateGUID = METHOD, JSONDecode = METHOD, RequestAsync = METHOD},
  KeyframeSequenceProvider = {"Instance", RegisterKeyframeSequence = METHOD},
  Players = {"Instance", GetNameFromUserIdAsync = METHOD},
  RunService = {"Instance", Heartbeat = EVENT, IsEdit = METHOD},
  Selection = {"Instance", Get = METHOD, Set = METHOD},
  SerializationService = {"Instance", DeserializeInstancesAsync = METHOD, SerializeInstancesAsync = METHOD},
  ServerStorage = {"Instance"},
  StudioService = {"Instance", GetUserId = METHOD},
  Workspace = {"Model", CurrentCamera = REFERENCE},
}
