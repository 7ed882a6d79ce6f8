#compdef rcec
# The commands and options are those that rcec's --help prints.
local -a choices
if (( CURRENT == 2 )); then
  choices=(${(f)"$($words[1] --help | sed -n 's/^  \([a-z]*\)  */\1:/p')"})
  _describe command choices
elif [[ $PREFIX == -* ]] && (( ! ${words[1,CURRENT-1][(I)--]} )); then
  choices=(${(f)"$($words[1] $words[2] --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\)[^ ]*  */\2:/p')"})
  _describe option choices
else
  _files
fi
