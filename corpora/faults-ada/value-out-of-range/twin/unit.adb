function Unit return Positive is
   Level : Positive := 1;
begin
   return Level;
end Unit;
