#include "engine/time/zone_names.h"

#include <array>
#include <unordered_map>

namespace distributary {
namespace {

struct Names {
  int minutes_east;
  std::string_view names;
};

// The meanings are Ruby's. Abbreviations that Ruby reads differently from today's users (CAT, EAST, GST, SST, WAST and
// a few more) are left out, so they are errors instead of wrong times.
constexpr std::array<Names, 34> zones{{
    {-720, "y,idlw,dateline"},
    {-660, "x,samoa"},
    {-600, "w,hst,hast,ahst,hawaiian"},
    {-540, "v,akst,hdt,hadt,yst,alaskan"},
    {-480, "u,pst,akdt,ydt,pacific"},
    {-420, "t,mst,pdt,mountain,us mountain"},
    {-360, "s,cst,mdt,central,canada central,central america,mexico"},
    {-300, "r,est,cdt,eastern,us eastern,sa pacific"},
    {-240, "q,edt,ast,clt,atlantic,pacific sa,sa western"},
    {-210, "nst,newfoundland"},
    {-180, "p,adt,art,brt,clst,e. south america,greenland,sa eastern"},
    {-150, "ndt"},
    {-120, "o,brst,mid-atlantic"},
    {-60, "n,azores,cape verde"},
    {0, "z,ut,utc,gmt,wet,greenwich"},
    {60, "a,bst,cet,met,mewt,mez,wat,west,central europe,central european,romance,w. central africa,w. europe"},
    {120, "b,cest,eet,mest,mesz,sast,e. europe,egypt,fle,gtb,jerusalem,south africa"},
    {180, "c,eat,eest,msk,arab,arabic,e. africa,russian"},
    {210, "iran"},
    {240, "d,msd,arabian,caucasus"},
    {270, "afghanistan"},
    {300, "e,ekaterinburg,west asia"},
    {330, "ist,india"},
    {345, "nepal"},
    {360, "f,central asia,n. central asia,sri lanka"},
    {390, "myanmar"},
    {420, "g,north asia,se asia"},
    {480, "h,sgt,china,malay peninsula,north asia east,taipei,w. australia"},
    {540, "i,jst,kst,korea,tokyo,yakutsk"},
    {570, "aus central,cen. australia"},
    {600, "k,aus eastern,e. australia,tasmania,vladivostok,west pacific"},
    {660, "l,central pacific"},
    {720, "m,idle,nzst,nzt,fiji,new zealand"},
    {780, "nzdt,tonga"},
}};

std::unordered_map<std::string_view, int64_t> index_zones() {
  std::unordered_map<std::string_view, int64_t> offsets;
  for (auto [minutes_east, names] : zones) {
    for (size_t comma = 0; comma != std::string_view::npos; names.remove_prefix(comma + 1)) {
      comma = names.find(',');
      offsets[names.substr(0, comma)] = int64_t{minutes_east} * 60;
    }
  }
  return offsets;
}

}  // namespace

std::optional<int64_t> offset_of_name(std::string_view name) {
  static const std::unordered_map<std::string_view, int64_t> offsets = index_zones();
  const auto found = offsets.find(name);
  return found == offsets.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace distributary
