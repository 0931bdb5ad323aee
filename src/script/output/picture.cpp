#include "script/output/picture.hpp"

#include <cstring>
#include <numbers>

#ifdef COMD_PICTURES
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>
#endif

#include "script/model/references.hpp"
#include "script/output/canvas.hpp"

namespace comd::script {
namespace {

std::string encoded(const std::string& path, int width, int height, const std::string& pixels) {
  if (path.ends_with(".ppm")) return fmt::format("P6\n{} {}\n255\n", width, height) + pixels;
  std::string file;
#ifdef COMD_PICTURES
  const auto append = [](void* text, void* bytes, int count) {
    static_cast<std::string*>(text)->append(static_cast<char*>(bytes), count);
  };
  path.ends_with(".png")
      ? stbi_write_png_to_func(append, &file, width, height, 3, pixels.data(), 0)
      : stbi_write_jpg_to_func(append, &file, width, height, 3, pixels.data(), 85);
#endif
  return file;
}

std::optional<Formula> takeAttribute(Model& model, Arguments& args) {
  if (args.take("type") || args.take("element")) return {};
  return expanded(model, args.word("the attribute"), Width::ofAtoms).at(0);
}

std::vector<Formula> formulasOf(const Names& words) { return {words.begin(), words.end()}; }

}  // namespace

void Picture::requireFormat(const std::string& path) {
  Names formats{".ppm"};
#ifdef COMD_PICTURES
  formats.insert(formats.end(), {".png", ".jpg", ".jpeg"});
#endif
  if (std::ranges::none_of(formats, [&](const std::string& end) { return path.ends_with(end); }))
    throw Unsupported("in this build, the name of an image must end in one of {}",
                      fmt::join(formats, " "));
}

Picture::Picture(Model& model, Arguments& args)
    : model_(model),
      color_(takeAttribute(model, args)),
      diameter_(takeAttribute(model, args)),
      view_(formulasOf({"60", "30", "1"})),
      center_(formulasOf({"0.5", "0.5", "0.5"})),
      up_(formulasOf({"0", "0", "1"})) {
  for (const auto& [name, rgb] : std::map<std::string, int>{{"red", 0xff0000},
                                                            {"green", 0x00ff00},
                                                            {"blue", 0x0000ff},
                                                            {"yellow", 0xffff00},
                                                            {"aqua", 0x00ffff},
                                                            {"cyan", 0x00ffff},
                                                            {"magenta", 0xff00ff},
                                                            {"white", 0xffffff},
                                                            {"black", 0x000000},
                                                            {"gray", 0x808080},
                                                            {"silver", 0xc0c0c0},
                                                            {"orange", 0xffa500},
                                                            {"gold", 0xffd700},
                                                            {"purple", 0x800080},
                                                            {"brown", 0xa52a2a},
                                                            {"pink", 0xffc0cb},
                                                            {"lime", 0x00ff00}})
    palette_[name] =
        Vec3{1.0 * (rgb >> 16), 1.0 * (rgb >> 8 & 255), 1.0 * (rgb & 255)} * (1.0 / 255);
  while (args.peek() != "modify" && args.more()) {
    const auto takeThree = [&] {
      return formulasOf({args.word("a value"), args.word("a value"), args.word("a value")});
    };
    if (args.take("adiam")) diameter_ = Formula(args.word("the diameter"));
    if (args.take("size"))
      std::tie(width_, height_) =
          std::pair{args.integer("the width", 1), args.integer("the height", 1)};
    for (int k = args.take("view") ? 0 : 2; k < 2; ++k) view_[k] = Formula(args.word("an angle"));
    if (args.take("zoom")) view_[2] = Formula(args.word("the zoom"));
    if (args.take("center") && !args.oneOf("kind of centre", {"s", "d"}).empty())
      center_ = takeThree();
    if (args.take("up")) up_ = takeThree();
    if (args.take("box")) {
      const bool isShown = args.yesOrNo();
      boxThickness_ = args.number("the thickness") * (isShown ? 1 : 0);
    }
    args.takeOnly("atom", "yes");
    for (const auto& [effect, values] :
         {std::pair("axes", 3), {"subbox", 2}, {"shiny", 1}, {"ssao", 3}, {"fsaa", 1}})
      args.passOver(effect, values);
  }
  if (std::max(width_, height_) > 8192)
    throw InputError("an image may have 8192 pixels along each side at most");
}

Vec3 Picture::takeColor(Arguments& args) const { return args.style("colour", palette_).second; }

void Picture::take(Arguments& args) {
  if (args.take("backcolor")) background_ = takeColor(args);
  if (args.take("boxcolor")) boxColor_ = takeColor(args);
  if (args.take("amap")) takeColorMap(args);
  if (args.take("color")) {
    const std::string name = args.word("the colour's name");
    palette_[name] = args.vector("a share of red, green or blue");
  }
  for (const bool isColor : {false, true}) {
    if (!args.take(isColor ? "acolor" : "adiam")) continue;
    const Range types = model_.types(args.word("the type"));
    const Vec3 value = isColor ? takeColor(args) : Vec3{args.number("the diameter"), 0, 0};
    for (std::int64_t type = types.first; type <= types.last; ++type)
      isColor ? void(typeColors_[type - 1] = value) : void(typeDiameters_[type - 1] = value.x);
  }
}

void Picture::takeColorMap(Arguments& args) {
  low_ = args.word("the lower bound");
  high_ = args.word("the upper bound");
  isMapInFractions_ = args.oneOf("colour map", {"cf", "ca"}) == "cf";
  args.number("the width");
  stops_.clear();
  for (std::int64_t left = args.integer("the number of colours", 2); left > 0; --left) {
    const std::string value = args.word("a value");
    stops_.emplace_back(value, takeColor(args));
  }
}

std::vector<Vec3> Picture::colorsOf(const std::vector<bool>& marks) const {
  std::vector<Vec3> colors;
  if (!color_) {
    const std::array<const char*, 6> usual{"red", "green", "blue", "yellow", "aqua", "magenta"};
    for (const AtomState& atom : model_.specimen.atoms())
      colors.push_back(typeColors_.contains(atom.species)
                           ? typeColors_.at(atom.species)
                           : palette_.at(usual.at(atom.species % usual.size())));
    return colors;
  }
  const Values values = valuesOfAtoms(model_, *color_, marks);
  Summary found;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (marks[k]) found.merge({.least = values[k], .most = values[k]});
  }
  found = model_.ranks.merged(found);
  const double low = low_ == "min" ? found.least : numberIn(low_, "a bound"),
               high = high_ == "max" ? found.most : numberIn(high_, "a bound");
  std::array<Schedule, 3> shares;  // of red, green and blue, in straight lines between the stops
  for (int k = 0; k < 3; ++k) {
    shares.at(k).times = shares.at(k).values = {};
    for (const auto& [word, color] : stops_) {
      const double at = word == "min"       ? low
                        : word == "max"     ? high
                        : isMapInFractions_ ? low + (high - low) * numberIn(word, "a value")
                                            : numberIn(word, "a value");
      shares.at(k).times.push_back(
          std::max(at, shares.at(k).times.empty() ? at : shares.at(k).times.back()));
      shares.at(k).values.push_back(color[k]);
    }
  }
  for (const double value : values)
    colors.push_back({shares[0].at(value), shares[1].at(value), shares[2].at(value)});
  return colors;
}

Vec3 Picture::vectorOfFormulas(const std::vector<Formula>& formulas) const {
  return {valueOf(model_, formulas[0]), valueOf(model_, formulas[1]), valueOf(model_, formulas[2])};
}

void Picture::write(const std::string& path, const std::vector<bool>& marks) const {
  const Cell& cell = model_.specimen.cell();
  const Region bounds = cell.bounds();
  const Vec3 size = bounds.size(), share = vectorOfFormulas(center_),
             view = vectorOfFormulas(view_);
  const double theta = view.x * std::numbers::pi / 180, phi = view.y * std::numbers::pi / 180;
  const Vec3 toEye{sine(theta) * cosine(phi), sine(theta) * sine(phi), cosine(theta)};
  Vec3 right = cross(vectorOfFormulas(up_), toEye);
  right = dot(right, right) > 1e-20 ? unitAlong(right) : Vec3{-sine(phi), cosine(phi), 0};
  const double scale =
      view.z * static_cast<double>(height_) / (2 * std::max({size.x, size.y, size.z}));
  Canvas canvas{width_,
                height_,
                bounds.low + times(Triangle{size, {}}, share),
                right * scale,
                cross(toEye, right) * scale,
                toEye * scale};

  const std::vector<Vec3> colors = colorsOf(marks);
  const Values diameters = diameter_ ? valuesOfAtoms(model_, *diameter_, marks) : Values{};
  for (std::size_t k = 0; k < marks.size(); ++k) {
    const AtomState& atom = model_.specimen.atoms()[k];
    const double diameter = diameter_ ? diameters[k]
                            : typeDiameters_.contains(atom.species)
                                ? typeDiameters_.at(atom.species)
                                : 1;
    if (marks[k]) canvas.addBall(atom.position, diameter * model_.units.length, colors[k]);
  }
  if (boxThickness_ > 0 && model_.ranks.isRoot())
    canvas.addBox(cell, boxThickness_ * std::min({size.x, size.y, size.z}), boxColor_);
  const std::string pixels = canvas.bytes(background_, model_.ranks);
  TextFile file(path, false, model_.ranks);
  if (model_.ranks.isRoot())
    file.write(encoded(path, static_cast<int>(width_), static_cast<int>(height_), pixels));
  file.requireWritten();
}

}  // namespace comd::script
